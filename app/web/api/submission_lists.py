"""Lists of submissions: a token's own learners', and a course's. They take the same filters."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import AwareDatetime, Field
from sqlalchemy import ColumnElement, select, tuple_
from sqlalchemy.orm import Session

from app.accounts import tokens
from app.assignments import clock
from app.core.errors import Refusal
from app.gradebook import grid
from app.models.assignments import Task
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.named_mistakes import NamedMistake
from app.models.people import Person
from app.models.submissions import State, Submission
from app.submissions import finding, reports
from app.web.access import AsAssistant, identified
from app.web.api import token_reach
from app.web.api.conventions import (
    LIMIT,
    Caller,
    Cursor,
    IdFilter,
    Limit,
    Listing,
    NameFilter,
    YourLearnerId,
    unknown_cursor,
)
from app.web.api.examples import Shape
from app.web.api.id_pages import page_of
from app.web.dependencies import TheService
from grader.verdict import Status

router = APIRouter(tags=["submissions"], dependencies=[Depends(identified)])


class SubmissionSummary(Shape):
    id: str
    exercise: str
    learner: YourLearnerId
    person_id: int
    task_id: int | None = Field(description="The task that it counts for. Null is practice.")
    state: State
    status: Status | None
    score: float | None
    created_at: datetime = Field(description="The time of receipt, which decides lateness.")
    graded_at: datetime | None


STORED = [name for name in SubmissionSummary.model_fields if name not in ("exercise", "learner")]


@dataclass
class Filters:
    caller: Caller
    learner: NameFilter = ""
    person_id: IdFilter = None
    assignment_id: IdFilter = None
    task_id: IdFilter = None
    exercise: NameFilter = ""
    mistake: NameFilter = ""
    state: State | None = None
    status: Status | None = None
    since: Annotated[AwareDatetime | None, Query(description="Received then or later.")] = None
    cursor: Cursor = ""
    limit: Limit = LIMIT

    def among(self, session: Session, reach: ColumnElement[bool]) -> Listing[SubmissionSummary]:
        columns = (getattr(Submission, name) for name in STORED)
        query = select(*columns, ExerciseEntry.slug.label("exercise"), Person)
        query = query.join_from(Submission, Person).join_from(Submission, ExerciseVersion)
        query = query.join_from(ExerciseVersion, ExerciseEntry).where(reach, *self._conditions())
        order = Submission.created_at, Submission.id
        if self.cursor:
            try:
                last = finding.find(session, self.cursor, reach)
            except Refusal:
                raise unknown_cursor() from None
            query = query.where(tuple_(*order) < (last.created_at, last.id))
        query = query.order_by(*(column.desc() for column in order))
        return page_of(
            lambda size: session.execute(query.limit(size)).all(),
            self.limit,
            lambda row: row.id,
            lambda row: SubmissionSummary(
                **row._asdict(), learner=tokens.learner_id(self.caller, row.Person)
            ),
        )

    def _conditions(self) -> list[ColumnElement[bool]]:
        equal = ("person_id", "task_id", "state", "status")
        found = [getattr(Submission, n) == getattr(self, n) for n in equal if getattr(self, n)]
        if self.learner:
            found += [Person.token_id == self.caller.id, Person.external_id == self.learner]
        if self.assignment_id:
            tasks = select(Task.id).filter_by(assignment_id=self.assignment_id)
            found.append(Submission.task_id.in_(tasks))
        if self.exercise:
            found.append(ExerciseEntry.slug == self.exercise)
        if self.mistake:
            named = select(NamedMistake).filter_by(submission_id=Submission.id)
            in_verdict = named.filter_by(mistake_id=self.mistake).exists()
            found.append(in_verdict | reports.named_as(self.mistake))
        if self.since:
            found.append(Submission.created_at >= clock.instant(self.since, "UTC"))
        return found


@router.get("/submissions")
def list_submissions(
    service: TheService, filters: Annotated[Filters, Depends()]
) -> Listing[SubmissionSummary]:
    """Those of this token's learners, practice included, newest first."""
    with service.database.read() as session:
        return filters.among(session, token_reach.submissions(filters.caller))


@router.get("/courses/{course_id}/submissions")
def list_course_submissions(
    service: TheService, inside: AsAssistant, filters: Annotated[Filters, Depends()]
) -> Listing[SubmissionSummary]:
    """Everyone's submissions to the course's assignments, newest first."""
    with service.database.read() as session:
        return filters.among(session, Submission.task_id.in_(grid.task_ids(inside.course.id)))
