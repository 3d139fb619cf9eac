"""The submissions to a course's assignments, as staff see them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select, tuple_

from app.gradebook import grid, work
from app.models.assignments import Task
from app.models.exercises import ExerciseEntry
from app.models.named_mistakes import NamedMistake
from app.models.submissions import State, Submission
from app.web.access import AsAssistant
from app.web.api.conventions import (
    MAX_LIMIT,
    NO_CONTROL_CHARACTERS,
    CallersLanguage,
    Cursor,
    Limit,
    Listing,
)
from app.web.api.gradebook import IdFilter
from app.web.dependencies import TheService
from grader.report import Report, explain
from grader.verdict import Status

router = APIRouter(prefix="/courses/{course_id}/submissions", tags=["gradebook"])

NameFilter = Annotated[str, Query(max_length=200, pattern=NO_CONTROL_CHARACTERS)]


class CourseSubmission(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    task_id: int
    person_id: int
    state: State
    status: Status | None
    score: float | None
    created_at: datetime
    graded_at: datetime | None


class EarlierResult(BaseModel):
    regrade_id: int = Field(description="The regrade that replaced it.")
    version: str
    report: Report


class CourseSubmissionDetail(CourseSubmission):
    exercise: str
    version: str
    code: str
    report: Report | None
    fault: str | None = Field(description="Why the status is `internal`.")
    earlier: list[EarlierResult] = Field(description="Newest first.")


@router.get("")
def list_course_submissions(
    service: TheService,
    inside: AsAssistant,
    assignment_id: IdFilter = None,
    task_id: IdFilter = None,
    person_id: IdFilter = None,
    exercise: NameFilter = "",
    mistake: NameFilter = "",
    status: Status | None = None,
    cursor: Cursor = "",
    limit: Limit = 50,
) -> Listing[CourseSubmission]:
    """By task, person and time. `exercise` is a slug, and `mistake` a mistake's id."""
    limit = min(limit, MAX_LIMIT)
    tasks = grid.task_ids(inside.course.id)
    if assignment_id:
        tasks = tasks.where(Task.assignment_id == assignment_id)
    if exercise:
        entry = select(ExerciseEntry.id).filter_by(slug=exercise)
        tasks = tasks.where(Task.exercise_id.in_(entry))
    wanted = {"task_id": task_id, "person_id": person_id, "status": status}
    query = select(*(getattr(Submission, name) for name in CourseSubmission.model_fields))
    query = query.filter_by(**{name: value for name, value in wanted.items() if value})
    if mistake:
        named = select(NamedMistake).filter_by(submission_id=Submission.id, mistake_id=mistake)
        query = query.where(named.exists())
    order = Submission.task_id, Submission.person_id, Submission.created_at, Submission.id
    query = query.where(Submission.task_id.in_(tasks)).order_by(*order).limit(limit + 1)
    with service.database.read() as session:
        if cursor:
            last = work.submission(session, inside.course.id, cursor)
            query = query.where(tuple_(*order) > tuple(getattr(last, each.key) for each in order))
        found = [CourseSubmission.model_validate(row) for row in session.execute(query)]
    return Listing(items=found[:limit], next=found[limit - 1].id if found[limit:] else None)


@router.get("/{id}")
def get_course_submission(
    service: TheService, inside: AsAssistant, language: CallersLanguage, id: str
) -> CourseSubmissionDetail:
    """With its code, its report, and the results that regrades have replaced."""
    with service.database.read() as session:
        submission = work.submission(session, inside.course.id, id)
        exercise = service.catalogue.version(session, submission.version_id).exercise
        earlier = []
        for regrade, result in work.earlier_results(session, id):
            assert result.old_version_id and result.before
            old = service.catalogue.version(session, result.old_version_id).exercise
            report = explain(result.before, old, language)
            earlier.append(EarlierResult(regrade_id=regrade.id, version=old.version, report=report))
    verdict = submission.verdict
    return CourseSubmissionDetail(
        **dict(CourseSubmission.model_validate(submission)),
        exercise=exercise.slug,
        version=exercise.version,
        code=submission.code,
        report=explain(verdict, exercise, language) if verdict else None,
        fault=verdict.fault if verdict else None,
        earlier=earlier,
    )
