"""How far a learner has come: what is solved, what is next, and which mistakes are behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.catalogue.versions import Catalogue
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.named_mistakes import NamedMistake
from app.models.submissions import COUNTS, Submission
from app.submissions import reports
from grader.exercise import Exercise
from grader.text import Text


@dataclass(frozen=True)
class Standing:
    """One person's work, by the exercise's slug. A visitor's is empty."""

    last_tried: dict[str, datetime] = field(default_factory=dict)
    last_passed: dict[str, datetime] = field(default_factory=dict)

    def solved(self, exercises: Sequence[Exercise]) -> int:
        return sum(exercise.slug in self.last_passed for exercise in exercises)

    def next_of(self, course: Sequence[Exercise]) -> Exercise | None:
        """The first unsolved exercise from the one last worked on, going round to the start."""
        slugs = [exercise.slug for exercise in course]
        tried = self.last_tried.keys() & slugs
        start = slugs.index(max(tried, key=self.last_tried.__getitem__)) if tried else 0
        onwards = (*course[start:], *course[:start])
        return next((each for each in onwards if each.slug not in self.last_passed), None)


@dataclass(frozen=True)
class Misconception:
    """One mistake of one person's, across every exercise in which they made it."""

    id: str
    title: Text
    times: int
    made_in: list[Exercise]
    last_made_at: datetime
    last_submission_id: str
    is_overcome: bool
    """Whether each of those exercises has been passed since the mistake was last made in it."""
    practice: Exercise


def standing(session: Session, person_id: int) -> Standing:
    latest = func.max(Submission.created_at)
    rows = session.execute(
        select(ExerciseEntry.slug, latest, latest.filter(Submission.status == "passed"))
        .join_from(Submission, ExerciseVersion)
        .join(ExerciseEntry)
        .where(Submission.person_id == person_id, COUNTS)
        .group_by(ExerciseEntry.slug)
    ).all()
    return Standing(
        {slug: tried for slug, tried, _ in rows},
        {slug: passed for slug, _, passed in rows if passed},
    )


@dataclass(frozen=True)
class _Slip:
    exercise: Exercise
    submission_id: str
    version_id: int
    made_at: datetime


def misconceptions(
    session: Session,
    catalogue: Catalogue,
    person_id: int,
    standing: Standing,
    course: Sequence[Exercise],
) -> list[Misconception]:
    """The person's mistakes in the exercises of `course`, the most frequent first."""
    offered = {exercise.slug: exercise for exercise in course}
    rows = session.execute(
        select(NamedMistake.mistake_id, ExerciseEntry.slug)
        .add_columns(Submission.id, Submission.version_id, Submission.created_at)
        .join_from(NamedMistake, Submission)
        .join(ExerciseVersion)
        .join(ExerciseEntry)
        .where(Submission.person_id == person_id)
    ).all()
    made = [*rows, *reports.made_by(session, person_id)]
    slips_by_id: dict[str, list[_Slip]] = {}
    for id, slug, *submission in sorted(made, key=lambda row: row[-1], reverse=True):
        if slug in offered:
            slips_by_id.setdefault(id, []).append(_Slip(offered[slug], *submission))

    found = []
    for id, slips in slips_by_id.items():
        last, unmended = slips[0], [slip for slip in slips if not _is_mended(slip, standing)]
        made_in = list({slip.exercise.slug: slip.exercise for slip in slips}.values())
        practice = unmended[0].exercise if unmended else _elsewhere(id, made_in, standing, course)
        shown = session.get_one(Submission, last.submission_id)
        # The current version may have dropped this mistake, so the one that found it names it.
        graded_by = reports.for_submission(session, catalogue, shown).version
        found.append(
            Misconception(
                id=id,
                title=graded_by.exercise.mistakes[id].title,
                times=len(slips),
                made_in=made_in,
                last_made_at=last.made_at,
                last_submission_id=last.submission_id,
                is_overcome=not unmended,
                practice=practice,
            )
        )
    return sorted(found, key=lambda misconception: -misconception.times)


def _is_mended(slip: _Slip, standing: Standing) -> bool:
    passed_at = standing.last_passed.get(slip.exercise.slug)
    return passed_at is not None and passed_at >= slip.made_at


def _elsewhere(
    id: str, made_in: list[Exercise], standing: Standing, course: Sequence[Exercise]
) -> Exercise:
    """An exercise that invites the same mistake: unsolved if possible, or at least another."""
    # Every exercise knows the rules' ids; a wrong solution shows that the mistake belongs there.
    inviting = [each for each in course if id in each.mistakes and each.mistakes[id].solutions]
    return min(
        inviting,
        key=lambda each: (each.slug in standing.last_passed, each in made_in),
        default=made_in[0],
    )
