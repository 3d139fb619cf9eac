"""One exercise's board: who made each mistake, who got past it, and who is stuck."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.board import counting
from app.board.assigned import Assigned
from app.board.overview import Headcount
from app.courses.members import learner_ids
from app.gradebook import grid
from app.models.courses import Member
from app.models.people import Person
from grader.text import Text


@dataclass(eq=False)
class Learner:
    person_id: int
    name: str
    task_id: int
    attempts: int
    last_at: datetime
    passed_at: datetime | None
    latest: list["Tally"] = field(default_factory=list)
    """What is wrong with their latest submission."""


class Slip(NamedTuple):
    """The last time that a learner went wrong in one way."""

    made_at: datetime
    task_id: int
    learner: Learner


@dataclass(eq=False)
class Tally:
    """One mistake, or one group of unrecognised answers, whose id is then its behaviour."""

    id: str
    is_named: bool
    title: Text = field(default_factory=dict)
    explanation: Text = field(default_factory=dict)
    submissions: int = 0
    slips: dict[int, Slip] = field(default_factory=dict)
    past: int = 0
    still: list[Slip] = field(default_factory=list)

    @property
    def learners(self) -> int:
        return len(self.slips)

    @property
    def moved_on(self) -> int:
        return self.learners - self.past - len(self.still)


@dataclass(frozen=True)
class Board:
    assigned: Assigned
    headcount: Headcount
    mistakes: list[Tally]
    groups: list[Tally]
    """Both have the most learners first."""
    stuck: list[Learner]
    """Those with the most attempts first."""


def load(session: Session, assigned: Assigned) -> Board:
    size, learners = _learners(session, assigned)
    tallies = _tallies(session, assigned, learners)
    known = assigned.mistakes
    for tally in tallies:
        if tally.is_named:
            tally.title = known[tally.id].title if tally.id in known else {"en": tally.id}
            tally.explanation = known[tally.id].explanation if tally.id in known else {}
        for slip in tally.slips.values():
            if slip.learner.passed_at and slip.learner.passed_at >= slip.made_at:
                tally.past += 1
            elif slip.made_at >= slip.learner.last_at:
                tally.still.append(slip)
                slip.learner.latest.append(tally)

    unsolved = [each for each in learners.values() if not each.passed_at]
    stuck = [each for each in unsolved if each.attempts >= counting.STUCK_AFTER]
    solved, trying = len(learners) - len(unsolved), len(unsolved) - len(stuck)
    return Board(
        assigned,
        Headcount(solved, trying, len(stuck), size - len(learners)),
        [tally for tally in tallies if tally.is_named],
        [tally for tally in tallies if not tally.is_named],
        sorted(stuck, key=lambda each: (-each.attempts, each.person_id)),
    )


def _learners(session: Session, assigned: Assigned) -> tuple[int, dict[int, Learner]]:
    """How many the course has, and those who have tried."""
    seats = learner_ids(assigned.course_id).add_columns(grid.NAME)
    seats = seats.join(Person, Person.id == Member.person_id)
    names: dict[int, str] = {row[0]: row[-1] for row in session.execute(seats)}
    effort = counting.efforts(assigned.course_id, assigned.task_ids).c
    columns = effort.person_id, effort.task_id, effort.attempts, effort.last_at, effort.passed_at
    return len(names), {
        id: Learner(id, names[id], task_id, int(attempts), last_at, passed_at)
        for id, task_id, attempts, last_at, passed_at in session.execute(select(*columns))
        if id in names
    }


def _tallies(session: Session, assigned: Assigned, learners: dict[int, Learner]) -> list[Tally]:
    # A named group keeps its place when its learners leave, or it could never be reworded.
    found = {(each.mistake_id, True): Tally(each.mistake_id, True) for each in assigned.groups}
    slip = counting.slips(assigned.course_id, assigned.task_ids).c
    query = select(slip.mistake_id, slip.behaviour, slip.person_id, slip.task_id, slip.times)
    rows = session.execute(query.add_columns(slip.made_at).order_by(slip.made_at, slip.person_id))
    for mistake_id, behaviour, person_id, task_id, times, made_at in rows.all():
        if person_id in learners:  # Their first verdict may have come between the two queries.
            key = mistake_id or behaviour, bool(mistake_id)
            tally = found[key] = found.get(key) or Tally(*key)
            tally.submissions += times
            tally.slips[person_id] = Slip(made_at, task_id, learners[person_id])
    return sorted(found.values(), key=lambda tally: (-tally.learners, tally.id))
