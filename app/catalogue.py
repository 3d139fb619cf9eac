"""The exercises on offer. Every version stays in the database, so old reports keep their words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, or_, select, update
from sqlalchemy.orm import Session

from app.access import Actor
from app.errors import N_, Refusal
from app.models.assignments import Assignment, Task, has_opened
from app.models.base import now
from app.models.courses import Member
from app.models.exercises import ExerciseEntry, ExerciseVersion
from grader.exercise import Exercise
from grader.figures import Figure
from grader.manifest import SLUG_PATTERN
from grader.markup import FIGURE
from grader.text import Text
from grader.tracks import Track, bundled_tracks

_CURRENT = select(ExerciseVersion.id).join(ExerciseEntry).where(ExerciseVersion.is_current)
_BUNDLED = _CURRENT.where(
    ExerciseEntry.slug == bindparam("slug"), ExerciseEntry.course_id.is_(None)
)


@dataclass(frozen=True, eq=False)
class Version:
    id: int
    exercise: Exercise
    figures: dict[str, Figure[Text]]
    """Those that its pages name, as far as they have been drawn."""


class Catalogue:
    def __init__(self) -> None:
        self._versions: dict[int, Version] = {}

    def version(self, session: Session, id: int) -> Version:
        if id in self._versions:
            return self._versions[id]
        query = select(ExerciseEntry.slug, ExerciseVersion.files, ExerciseVersion.figures)
        query = query.join(ExerciseVersion).where(ExerciseVersion.id == id)
        slug, files, drawn = session.execute(query).one()
        figures = {figure["name"]: Figure[Text].model_validate(figure) for figure in drawn or ()}
        version = Version(id, Exercise.from_files(slug, files), figures)
        if drawn is not None:  # From now on it never changes, so it cannot go stale.
            self._versions[id] = version
        return version

    def bundled(self, session: Session, slug: str) -> Version | None:
        """Anyone may see these, so this needs no viewer."""
        id = re.fullmatch(SLUG_PATTERN, slug) and session.scalar(_BUNDLED, {"slug": slug})
        return self.version(session, id) if id else None

    def current(self, session: Session, slug: str, viewer: Actor | None = None) -> Version:
        """Raises Refusal. An exercise that `viewer` may not see looks like one that never was."""
        query = _CURRENT if viewer and viewer.is_administrator else _CURRENT.where(_seen_by(viewer))
        id = None
        if re.fullmatch(SLUG_PATTERN, slug):  # Not every string can be sent to the database.
            id = session.scalar(query.where(ExerciseEntry.slug == slug))
        if id is None:
            raise Refusal(404, "no-such-exercise", N_("There is no such exercise."))
        return self.version(session, id)

    def listing(
        self,
        session: Session,
        after: str = "",
        limit: int | None = None,
        viewer: Actor | None = None,
    ) -> list[Exercise]:
        """The bundled exercises and those of the viewer's own courses, for administrators too."""
        query = _CURRENT.where(ExerciseEntry.slug > after, _seen_by(viewer))
        query = query.order_by(ExerciseEntry.slug).limit(limit)
        return [self.version(session, id).exercise for id in session.scalars(query).all()]

    def due_soonest(self, session: Session, tasks: int = 100) -> list[Exercise]:
        """Those of the next tasks to fall due, in any course."""
        query = _CURRENT.join(Task, Task.exercise_id == ExerciseEntry.id).join(Assignment)
        query = query.where(Assignment.due_at > now()).order_by(Assignment.due_at).limit(tasks)
        ids = dict.fromkeys(session.scalars(query))
        return [self.version(session, id).exercise for id in ids]

    def by_id(self, session: Session, exercise_ids: Iterable[int]) -> dict[int, Exercise]:
        """For a caller that has checked its reader's rights. A withdrawn one is as it last was."""
        query = select(ExerciseVersion.exercise_id, ExerciseVersion.id)
        query = query.where(ExerciseVersion.exercise_id.in_(list(exercise_ids)))
        rows = session.execute(query.order_by(ExerciseVersion.is_current, ExerciseVersion.id))
        newest = dict(rows.all())
        return {key: self.version(session, id).exercise for key, id in newest.items()}


def _seen_by(viewer: Actor | None) -> ColumnElement[bool]:
    """A course's own exercise is for its staff, and for its learners once it has been set."""
    bundled = ExerciseEntry.course_id.is_(None)
    if not (viewer and viewer.person_id):
        return bundled
    theirs = select(Member.course_id).filter_by(person_id=viewer.person_id, is_active=True)
    opened = select(Task.exercise_id).join(Assignment)
    return or_(
        bundled,
        ExerciseEntry.course_id.in_(theirs.where(Member.role != "learner")),
        ExerciseEntry.id.in_(opened.where(Assignment.course_id.in_(theirs), has_opened(now()))),
    )


def offer(session: Session, exercises: Iterable[Exercise]) -> None:
    """Makes these the bundled exercises, and withdraws every other bundled one."""
    bundled = select(ExerciseEntry.id).filter_by(course_id=None)
    withdraw = update(ExerciseVersion).where(ExerciseVersion.exercise_id.in_(bundled))
    session.execute(withdraw.values(is_current=False))
    for exercise in exercises:
        make_current(session, exercise)


def make_current(
    session: Session, exercise: Exercise, course_id: int | None = None
) -> ExerciseVersion:
    """Stores this version if it is new. One with null `figures` needs `drawing.draw_pages`."""
    entry = session.scalar(select(ExerciseEntry).filter_by(slug=exercise.slug, course_id=course_id))
    if entry is None:
        entry = ExerciseEntry(slug=exercise.slug, course_id=course_id)
        session.add(entry)
        session.flush()
    session.execute(
        update(ExerciseVersion).filter_by(exercise_id=entry.id).values(is_current=False)
    )
    identity = {"exercise_id": entry.id, "digest": exercise.version}
    version = session.scalar(select(ExerciseVersion).filter_by(**identity))
    if version is None:
        figures: list[object] | None = None if _names_a_figure(exercise) else []
        version = ExerciseVersion(**identity, files=exercise.files, figures=figures)
    version.is_current = True
    session.add(version)
    session.flush()
    return version


def by_track(exercises: Iterable[Exercise]) -> list[tuple[Track | None, list[Exercise]]]:
    """In the order in which to take them. Those in no track come last."""
    left = {exercise.slug: exercise for exercise in exercises}
    groups: list[tuple[Track | None, list[Exercise]]] = [
        (track, [left.pop(slug) for slug in track.exercises if slug in left])
        for track in bundled_tracks()
    ]
    groups.append((None, list(left.values())))
    return [(track, members) for track, members in groups if members]


def _names_a_figure(exercise: Exercise) -> bool:
    return any(FIGURE.search(page) for _, text in exercise.texts() for page in text.values())
