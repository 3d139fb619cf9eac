"""Every assigned exercise at a glance."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.board import assigned, counting
from app.board.assigned import Assigned
from app.catalogue.versions import Catalogue
from app.courses.members import learner_ids
from grader.text import Text


class Headcount(NamedTuple):
    """Each learner is in exactly one of these."""

    solved: int
    trying: int
    stuck: int
    not_started: int


class Common(NamedTuple):
    id: str
    title: Text
    learners: int


@dataclass(frozen=True)
class Glance:
    assigned: Assigned
    headcount: Headcount
    mistakes: list[Common]
    """The most common first."""
    unrecognised: int
    """Learners with a wrong answer that has no name."""


def load(session: Session, catalogue: Catalogue, course_id: int) -> list[Glance]:
    exercises = assigned.listing(session, catalogue, course_id)
    task_ids = [id for each in exercises for id in each.task_ids]
    everyone = select(func.count()).select_from(learner_ids(course_id).subquery())
    size = session.execute(everyone).scalar_one()

    effort = counting.efforts(course_id, task_ids).c
    is_stuck = effort.passed_at.is_(None) & (effort.attempts >= counting.STUCK_AFTER)
    counts = func.count(), func.count(effort.passed_at), func.count().filter(is_stuck)
    headcounts = {
        id: Headcount(solved, tried - solved - stuck, stuck, size - tried)
        for id, tried, solved, stuck in session.execute(
            select(effort.exercise_id, *counts).group_by(effort.exercise_id)
        )
    }

    slip = counting.slips(course_id, task_ids).c
    learners = func.count(slip.person_id.distinct())
    key = slip.exercise_id, slip.mistake_id
    made: dict[int, dict[str | None, int]] = {each.id: {} for each in exercises}
    query = select(*key, learners).group_by(*key).order_by(learners.desc(), slip.mistake_id)
    for exercise_id, mistake_id, count in session.execute(query):
        made[exercise_id][mistake_id] = count

    # What the class is working on now is most likely the last one that has any work.
    exercises = [each for each in reversed(exercises) if each.id in headcounts] + [
        each for each in exercises if each.id not in headcounts
    ]
    return [
        Glance(
            each,
            headcounts.get(each.id, Headcount(0, 0, 0, size)),
            _common(each, made[each.id]),
            made[each.id].get(None, 0),
        )
        for each in exercises
    ]


def _common(assigned: Assigned, made: dict[str | None, int]) -> list[Common]:
    known = assigned.mistakes
    # Work that an earlier version graded may have a mistake that this one has dropped.
    return [
        Common(id, known[id].title if id in known else {"en": id}, count)
        for id, count in made.items()
        if id
    ]
