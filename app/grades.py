"""Decides the grade that counts, for every screen, file and LMS."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, select
from sqlalchemy.orm import Session, joinedload

from app import grade_feed
from app.jobs import Dispatcher
from app.lti import scores
from app.models.assignments import Assignment, Extension, Task
from app.models.base import now
from app.models.grades import Grade, Override
from app.models.people import lock_person
from app.models.submissions import Submission
from app.webhooks import events

DECIMALS = 2


class Attempt(NamedTuple):
    id: str
    score: float
    received_at: datetime


class Counted(NamedTuple):
    points: float | None
    submission_id: str | None
    attempts: int
    days_late: int
    is_overridden: bool


def due_for(assignment: Assignment, extension: Extension | None) -> datetime | None:
    """An extension never shortens the time, even if the assignment's date later moves past it."""
    if assignment.due_at and extension and extension.due_at:
        return max(assignment.due_at, extension.due_at)
    return assignment.due_at


def days_late(due_at: datetime | None, received_at: datetime) -> int:
    return max(math.ceil((received_at - due_at) / timedelta(days=1)), 0) if due_at else 0


def counted(
    task: Task, attempts: Sequence[Attempt], extension: Extension | None, override: float | None
) -> Counted:
    """`attempts` are oldest first, and leave out those that we failed to grade."""
    assignment = task.assignment
    due_at = due_for(assignment, extension)
    candidates = []
    for attempt in attempts:
        late = days_late(due_at, attempt.received_at)
        if late <= assignment.late_days:
            points = _share(task.points, attempt.score * max(1 - late * assignment.late_penalty, 0))
            candidates.append(Counted(points, attempt.id, len(attempts), late, False))
    if not candidates:
        result = Counted(None, None, len(attempts), 0, False)
    elif assignment.counts == "last":
        result = candidates[-1]
    else:
        result = max(candidates, key=lambda candidate: candidate.points or 0)
    return result if override is None else result._replace(points=override, is_overridden=True)


def _share(points: float, share: float) -> float:
    """Rounding never changes full marks, nor goes past them."""
    return points if share == 1 else min(round(points * share, DECIMALS), points)


class Basis(NamedTuple):
    """What a task's grades rest on, by person."""

    attempts: defaultdict[int, list[Attempt]]
    extensions: dict[int, Extension]
    overrides: dict[int, float | None]

    def counted(self, task: Task, person_id: int) -> Counted:
        extension, override = self.extensions.get(person_id), self.overrides.get(person_id)
        return counted(task, self.attempts[person_id], extension, override)


class _Queries:
    """For a whole task, or for one person. Every verdict runs them, so they are built once."""

    def __init__(self, whole: bool) -> None:
        task_id = bindparam("task_id", type_=Integer)
        theirs = {} if whole else {"person_id": bindparam("person_id", type_=Integer)}
        # Refreshes take turns: a whole task's locks the task, and a person's shares that lock.
        task = select(Task).options(joinedload(Task.assignment, innerjoin=True))
        self.task = task.filter_by(id=task_id).with_for_update(
            read=not whole, key_share=whole, of=Task
        )
        # Only a graded one has a status. Asking for its state too would mislead SQLite's planner.
        self.attempts = (
            select(Submission.person_id, Submission.id, Submission.score, Submission.created_at)
            .filter_by(task_id=task_id, **theirs)
            .where(Submission.status != "internal")
            .order_by(Submission.created_at, Submission.id)
        )
        self.extensions = select(Extension).filter_by(assignment_id=bindparam("of"), **theirs)
        self.overrides = select(Override).filter_by(task_id=task_id, **theirs).order_by(Override.id)
        self.grades = select(Grade).filter_by(task_id=task_id, **theirs)


_QUERIES = {whole: _Queries(whole) for whole in (True, False)}


def basis(session: Session, task: Task, person_id: int | None = None) -> Basis:
    queries = _QUERIES[person_id is None]
    values = {"task_id": task.id, "of": task.assignment_id, "person_id": person_id}
    attempts = defaultdict(list)
    for person, id, score, received_at in session.execute(queries.attempts, values):
        attempts[person].append(Attempt(id, score or 0, received_at))
    extensions = {row.person_id: row for row in session.scalars(queries.extensions, values)}
    overrides = {row.person_id: row.points for row in session.scalars(queries.overrides, values)}
    return Basis(attempts, extensions, overrides)


def refresh(
    session: Session, dispatcher: Dispatcher, task_id: int, person_id: int | None = None
) -> None:
    """Call it in the transaction that changes anything that a task's grades rest on."""
    queries, values = _QUERIES[person_id is None], {"task_id": task_id, "person_id": person_id}
    task = session.scalars(queries.task, values).one()
    if person_id is not None:
        lock_person(session, person_id)
    found = basis(session, task, person_id)
    grades = {grade.person_id: grade for grade in session.scalars(queries.grades, values)}

    changed = []
    for person in {*found.attempts, *found.overrides, *grades}:
        result = found.counted(task, person)
        grade = grades.get(person) or Grade(task_id=task_id, person_id=person, changed_at=now())
        if grade.points != result.points:
            grade.changed_at = now()
            changed.append(grade)
        for name, value in result._asdict().items():
            setattr(grade, name, value)
        session.add(grade)
        grade_feed.note(session, task.assignment.course_id, grade)
        grades[person] = grade
    events.grades_changed(session, dispatcher, task, changed)
    scores.queue(session, dispatcher, task, grades.values())
