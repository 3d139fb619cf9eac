"""The exercises on offer. Every version stays in the database, so old reports keep their words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.errors import N_, Refusal
from app.models import ExerciseEntry, ExerciseVersion
from grader.exercise import Exercise
from grader.manifest import SLUG_PATTERN

_CURRENT = select(ExerciseVersion.id).join(ExerciseEntry).where(ExerciseVersion.is_current)


@dataclass(frozen=True)
class Version:
    id: int
    exercise: Exercise


class Catalogue:
    def __init__(self) -> None:
        self._versions: dict[int, Version] = {}  # A version never changes, so none goes stale.

    def version(self, session: Session, id: int) -> Version:
        if id not in self._versions:
            query = select(ExerciseEntry.slug, ExerciseVersion.files).join(ExerciseVersion)
            slug, files = session.execute(query.where(ExerciseVersion.id == id)).one()
            self._versions[id] = Version(id, Exercise.from_files(slug, files))
        return self._versions[id]

    def current(self, session: Session, slug: str) -> Version:
        id = None
        if re.fullmatch(SLUG_PATTERN, slug):  # Not every string can be sent to the database.
            id = session.scalar(_CURRENT.where(ExerciseEntry.slug == slug))
        if id is None:
            raise Refusal(404, "no-such-exercise", N_("There is no such exercise."))
        return self.version(session, id)

    def listing(
        self, session: Session, after: str = "", limit: int | None = None
    ) -> list[Exercise]:
        query = _CURRENT.where(ExerciseEntry.slug > after).order_by(ExerciseEntry.slug).limit(limit)
        return [self.version(session, id).exercise for id in session.scalars(query).all()]


def offer(session: Session, exercises: Iterable[Exercise]) -> None:
    """Makes these versions the current ones, and withdraws every other."""
    session.execute(update(ExerciseVersion).values(is_current=False))
    for exercise in exercises:
        entry = session.scalar(select(ExerciseEntry).filter_by(slug=exercise.slug))
        if entry is None:
            entry = ExerciseEntry(slug=exercise.slug)
            session.add(entry)
            session.flush()
        identity = {"exercise_id": entry.id, "digest": exercise.version}
        version = session.scalar(select(ExerciseVersion).filter_by(**identity))
        version = version or ExerciseVersion(**identity, files=exercise.files)
        version.is_current = True
        session.add(version)
