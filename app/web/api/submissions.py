"""Submitting code on a learner's behalf, and reading the report."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from app import idempotency, tokens
from app.access import MAX_ID
from app.models.people import Person
from app.models.submissions import State, Submission
from app.web.access import identified
from app.web.api.conventions import NO_CONTROL_CHARACTERS, Caller, CallersLanguage
from app.web.dependencies import TheService
from app.web.receipt import ReceivedAt, TimedRoute
from grader.exercise import Exercise
from grader.report import Report, explain
from grader.text import Language

router = APIRouter(
    prefix="/submissions",
    tags=["submissions"],
    route_class=TimedRoute,
    dependencies=[Depends(identified)],
)

MAX_WAIT_SECONDS = 60

Wait = Annotated[
    float,
    Query(
        allow_inf_nan=False,
        description=f"Seconds to wait for the verdict, clamped to 0..{MAX_WAIT_SECONDS}.",
    ),
]
Until = Annotated[
    Literal["verdict", "figures"],
    Query(description="With `figures`, `wait` also covers the figures that follow a verdict."),
]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="The same key with the same body gives the same submission.",
    ),
]


class NewSubmission(BaseModel):
    exercise: str = Field(min_length=1, description="A slug.", examples=["softmax"])
    # Any constraint makes pydantic refuse a lone surrogate, which nothing further on can encode.
    code: str = Field(min_length=0, description="Python source, at most 128 KiB in UTF-8.")
    learner: str = Field(
        min_length=1,
        max_length=255,
        pattern=NO_CONTROL_CHARACTERS,
        description="Your own id for the person. Another token's ids never meet yours.",
        examples=["student-42"],
    )
    task: int | None = Field(
        None,
        ge=1,
        le=MAX_ID,
        description="Chooses among the learner's open tasks. By default, the earliest due.",
    )


class SubmissionDetail(BaseModel):
    id: str
    exercise: str
    version: str = Field(description="The version of the exercise that grades it.")
    learner: str | None
    task: int | None = Field(description="The task that it counts for. Null is practice.")
    state: State
    created_at: datetime = Field(description="The time of receipt, which decides lateness.")
    graded_at: datetime | None
    report: Report | None = Field(description="Null until the state is `graded`.")


@router.post("", status_code=201)
async def create_submission(
    service: TheService,
    caller: Caller,
    language: CallersLanguage,
    response: Response,
    body: NewSubmission,
    received_at: ReceivedAt,
    wait: Wait = 0,
    key: Key = None,
) -> SubmissionDetail:
    """Stores a submission and grades it. Once this has answered, a crash cannot lose it."""

    def store(session: Session) -> str:
        def create() -> str:
            learner = tokens.learner(session, caller, body.learner)
            return service.submit(
                session,
                learner.id,
                body.exercise,
                body.code,
                received_at=received_at,
                task_id=body.task,
            )

        return idempotency.once(session, caller, key, body, create)

    id = await service.database.write_in_turn(store)
    response.headers["Location"] = f"/api/v1/submissions/{id}"
    return await get_submission(service, caller, language, id, wait)


@router.get("/{id}")
async def get_submission(
    service: TheService,
    caller: Caller,
    language: CallersLanguage,
    id: str,
    wait: Wait = 0,
    until: Until = "verdict",
) -> SubmissionDetail:
    """A submission that was made with this token."""
    owner = Person.token_id == caller.id
    seconds = min(wait, MAX_WAIT_SECONDS)
    submission, version = await service.outcome(id, owner, seconds, until == "figures")
    return _detail(submission, version.exercise, language)


def _detail(submission: Submission, exercise: Exercise, language: Language) -> SubmissionDetail:
    return SubmissionDetail(
        id=submission.id,
        exercise=exercise.slug,
        version=exercise.version,
        learner=submission.person.external_id,
        task=submission.task_id,
        state=submission.state,
        created_at=submission.created_at,
        graded_at=submission.graded_at,
        report=explain(submission.verdict, exercise, language) if submission.verdict else None,
    )
