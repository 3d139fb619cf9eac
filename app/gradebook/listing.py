"""A course's grades, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Row, select, tuple_
from sqlalchemy.orm import Session

from app.accounts.tokens import LearnerName
from app.assignments.tasks import task_ids
from app.models.assignments import Task
from app.models.grades import Grade
from app.models.people import Person


@dataclass(frozen=True)
class Wanted:
    """What is left empty lets every grade through."""

    assignment_id: int | None = None
    task_id: int | None = None
    person_id: int | None = None
    learner: LearnerName | None = None
    is_overridden: bool | None = None


def grades(
    session: Session, course_id: int, wanted: Wanted, after: tuple[int, ...] | None, size: int
) -> Sequence[Row[Grade, Person]]:
    """By task and person. `after` holds those two ids."""
    tasks = task_ids(course_id)
    if wanted.assignment_id:
        tasks = tasks.where(Task.assignment_id == wanted.assignment_id)
    query = select(Grade, Person).join_from(Grade, Person).where(Grade.task_id.in_(tasks))
    for name in ("task_id", "person_id", "is_overridden"):
        if (value := getattr(wanted, name)) is not None:
            query = query.where(getattr(Grade, name) == value)
    if wanted.learner:
        query = query.where(wanted.learner.as_condition())
    order = Grade.task_id, Grade.person_id
    if after:
        query = query.where(tuple_(*order) > after)
    return session.execute(query.order_by(*order).limit(size)).all()
