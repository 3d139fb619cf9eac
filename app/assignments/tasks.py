"""A course's tasks, as queries to narrow further."""

from sqlalchemy import Select, select
from sqlalchemy.orm import contains_eager

from app.models.assignments import Assignment, Task


def task_ids(course_id: int) -> Select[int]:
    return select(Task.id).join(Assignment).where(Assignment.course_id == course_id)


def tasks_of(course_id: int) -> Select[Task]:
    """Each with its assignment."""
    query = select(Task).join(Assignment).where(Assignment.course_id == course_id)
    return query.options(contains_eager(Task.assignment))
