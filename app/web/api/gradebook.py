"""A course's gradebook, its files, its grades and their overrides."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select, tuple_

from app import spreadsheets
from app.access import MAX_ID
from app.gradebook import grid, overrides, work
from app.gradebook.exports import CsvFormat
from app.models.assignments import Task
from app.models.grades import Grade
from app.web.access import AsAssistant, RowId
from app.web.api.conventions import MAX_LIMIT, CallersLanguage, Limit, Listing
from app.web.dependencies import TheService
from app.web.gradebook_files import Section, Words, download
from grader.text import pick

router = APIRouter(prefix="/courses/{course_id}", tags=["gradebook"])

IdFilter = Annotated[int | None, Query(ge=1, le=MAX_ID)]
Position = Annotated[
    str, Query(pattern=r"^[0-9]{0,9}$", description="The `next` of the page before.")
]
GradeCursor = Annotated[
    str, Query(pattern=r"^([0-9]{1,9}-[0-9]{1,9})?$", description="The `next` of the page before.")
]


class GradebookTask(BaseModel):
    id: int
    assignment_id: int
    assignment: str
    exercise: str = Field(description="A slug.")
    title: str
    points: float
    failed: int = Field(description="How many submissions we failed to grade.")


class GradebookRow(BaseModel):
    person_id: int
    name: str
    email: str
    student_id: str
    section: str
    points: list[float | None] = Field(description="In the order of `tasks`. Null is not 0.")
    total: float | None


class Gradebook(Listing[GradebookRow]):
    tasks: list[GradebookTask]


class GradeDetail(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    task_id: int
    person_id: int
    points: float | None = Field(description="Null is no grade, which is not 0.")
    submission_id: str | None = Field(description="The attempt that counts.")
    attempts: int
    days_late: int
    is_overridden: bool
    changed_at: datetime


class NewOverride(BaseModel):
    points: float | None = Field(
        ge=0, allow_inf_nan=False, description="Null lifts the override.", examples=[8.5]
    )
    comment: str = Field("", max_length=overrides.MAX_COMMENT, examples=["Shown in the lab."])


class OverrideDetail(NewOverride):
    model_config = ConfigDict(from_attributes=True)

    made_by: str
    created_at: datetime


def span(cursor: str, limit: int, count: int) -> tuple[slice, str | None]:
    """The part of `count` items that a `Position` asks for, and the cursor after it."""
    start = int(cursor or 0)
    stop = start + min(limit, MAX_LIMIT)
    return slice(start, stop), str(stop) if stop < count else None


def _file(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type.partition(";")[0]: {}}}}


@router.get("/gradebook")
def get_gradebook(
    service: TheService,
    inside: AsAssistant,
    language: CallersLanguage,
    q: Words = "",
    section: Section = "",
    cursor: Position = "",
    limit: Limit = 50,
) -> Gradebook:
    """The grid: a row for each learner, by name."""
    with service.database.read() as session:
        found = grid.matching(grid.learners(session, inside.course.id), q, section)
        part, following = span(cursor, limit, len(found))
        table = grid.load(session, service.catalogue, inside.course.id, found[part])
        faults = grid.our_faults(session, inside.course.id)
    tasks = [
        GradebookTask(
            id=task.id,
            assignment_id=task.assignment_id,
            assignment=task.assignment.title,
            exercise=exercise.slug,
            title=pick(exercise.manifest.title, language),
            points=task.points,
            failed=len(faults.get(task.id, ())),
        )
        for task, exercise in table.columns
    ]
    rows = [
        GradebookRow(**row.learner._asdict(), points=[c.points for c in row.cells], total=row.total)
        for row in table.rows
    ]
    return Gradebook(items=rows, next=following, tasks=tasks)


@router.get("/gradebook.csv", response_class=Response, responses=_file(spreadsheets.CSV_TYPE))
def get_gradebook_csv(
    service: TheService,
    inside: AsAssistant,
    language: CallersLanguage,
    format: CsvFormat = "plain",
    q: Words = "",
    section: Section = "",
) -> Response:
    """Every learner with their grades. No grade is an empty cell."""
    return download(service, inside.course.id, format, language, q, section)


@router.get("/gradebook.xlsx", response_class=Response, responses=_file(spreadsheets.XLSX_TYPE))
def get_gradebook_xlsx(
    service: TheService,
    inside: AsAssistant,
    language: CallersLanguage,
    q: Words = "",
    section: Section = "",
) -> Response:
    """The same table as the plain CSV."""
    return download(service, inside.course.id, "xlsx", language, q, section)


@router.get("/grades")
def list_grades(
    service: TheService,
    inside: AsAssistant,
    assignment_id: IdFilter = None,
    task_id: IdFilter = None,
    person_id: IdFilter = None,
    is_overridden: bool | None = None,
    cursor: GradeCursor = "",
    limit: Limit = 50,
) -> Listing[GradeDetail]:
    """The grades that count, by task and person. Someone who has done nothing has none."""
    limit = min(limit, MAX_LIMIT)
    tasks = grid.task_ids(inside.course.id)
    tasks = tasks.where(Task.assignment_id == assignment_id) if assignment_id else tasks
    wanted = {"task_id": task_id, "person_id": person_id, "is_overridden": is_overridden}
    query = select(Grade).filter_by(**{k: v for k, v in wanted.items() if v is not None})
    order = Grade.task_id, Grade.person_id
    if cursor:
        query = query.where(tuple_(*order) > tuple(map(int, cursor.split("-"))))
    query = query.where(Grade.task_id.in_(tasks)).order_by(*order).limit(limit + 1)
    with service.database.read() as session:
        found = [GradeDetail.model_validate(grade) for grade in session.scalars(query)]
    items = found[:limit]
    following = f"{items[-1].task_id}-{items[-1].person_id}" if found[limit:] else None
    return Listing(items=items, next=following)


@router.get("/grades/{task_id}/{person_id}/overrides")
def list_overrides(
    service: TheService,
    inside: AsAssistant,
    task_id: RowId,
    person_id: RowId,
    cursor: Position = "",
    limit: Limit = 50,
) -> Listing[OverrideDetail]:
    """Newest first. The newest one holds."""
    with service.database.read() as session:
        place = work.place(session, inside.course.id, task_id, person_id)
        found = overrides.history(session, place)
    part, following = span(cursor, limit, len(found))
    return Listing(items=[OverrideDetail.model_validate(o) for o in found[part]], next=following)


@router.post("/grades/{task_id}/{person_id}/overrides", status_code=201)
def create_override(
    service: TheService, inside: AsAssistant, task_id: RowId, person_id: RowId, body: NewOverride
) -> OverrideDetail:
    """Sets the points, with a comment, or lifts the override. The record keeps both."""
    with service.database.write() as session:
        place = work.place(session, inside.course.id, task_id, person_id)
        made = overrides.record(
            session, service.dispatcher, inside.actor, place, body.points, body.comment
        )
    return OverrideDetail.model_validate(made)
