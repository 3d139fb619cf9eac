"""Who may read an exercise's explanation and reference. No page shows them but through this."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from app.assignments.terms import NEVER, closing_for_all
from app.catalogue.versions import Catalogue
from app.models.assignments import Assignment, Task
from app.models.base import now
from app.models.courses import Member
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.submissions import Submission
from app.submissions import finding
from grader.exercise import Exercise
from grader.text import Text


@dataclass(frozen=True)
class Solution:
    explanation: Text
    reference: str


@dataclass(frozen=True)
class Hold:
    """An assignment keeps the solution back: until a time, until a pass, or with no end to tell."""

    until: datetime | None = None
    until_pass: bool = False


def opened_to(
    session: Session, catalogue: Catalogue, person_id: int, exercise: Exercise
) -> Solution | Hold | None:
    """A pass opens it, and so does the close of its assignment, unless another holds it back."""
    holds, is_released = [], False
    for task, is_active in _tasks_with_reference(session, catalogue, person_id, exercise):
        assignment = task.assignment
        closes_at = closing_for_all(session, assignment)
        if assignment.solutions_open == "never" or (assignment.opens_at or now()) > now():
            holds.append(Hold())
        elif closes_at and closes_at < now():
            is_released |= is_active
        elif closes_at and assignment.solutions_open == "after_close":
            holds.append(Hold(until=closes_at))
        elif not _has_passed(session, person_id, task):
            holds.append(Hold(until_pass=True))
    if holds:
        return max(holds, key=lambda hold: (not hold.until_pass, hold.until or NEVER))
    if is_released or exercise.slug in finding.solved(session, person_id):
        return Solution(exercise.explanation, exercise.files["solution.py"])
    return None


def _tasks_with_reference(
    session: Session, catalogue: Catalogue, person_id: int, exercise: Exercise
) -> set[tuple[Task, bool]]:
    """The learner's tasks for this exercise, or for one that has ever had the same reference.

    Courses that they have left are among them, or leaving and coming back would lift a hold.
    """
    rows = session.execute(
        select(Task, Member.is_active, ExerciseEntry.slug, ExerciseVersion.id)
        .join_from(Task, Assignment)
        .join(Member, Member.course_id == Assignment.course_id)
        .join(ExerciseEntry, ExerciseEntry.id == Task.exercise_id)
        .join(ExerciseVersion, ExerciseVersion.exercise_id == Task.exercise_id)
        .where(Member.person_id == person_id, Member.role == "learner")
        .options(contains_eager(Task.assignment))
    ).all()
    reference = _reference(exercise)
    return {
        (task, is_active)
        for task, is_active, slug, id in rows
        if slug == exercise.slug or _reference(catalogue.version(session, id).exercise) == reference
    }


def _reference(exercise: Exercise) -> list[str]:
    return exercise.files["solution.py"].split()


def _has_passed(session: Session, person_id: int, task: Task) -> bool:
    passes = select(Submission.id).filter_by(task_id=task.id, person_id=person_id, status="passed")
    return session.scalar(passes.limit(1)) is not None
