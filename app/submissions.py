"""Accepting a submission within the limits, and finding it again."""

import math
import re
import secrets
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select
from sqlalchemy.orm import Session, contains_eager

from app.assignments import terms
from app.catalogue import Version
from app.credentials import digest
from app.errors import N_, Refusal
from app.models.base import now
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.people import Person, lock_person
from app.models.submissions import COUNTS, Submission
from app.shares import Owner
from grader.grading import MAX_SOURCE_BYTES
from grader.text import normalize

MAX_UNFINISHED = 3
MAX_A_MINUTE = 30

UNFINISHED = or_(Submission.state == "queued", Submission.state == "grading")

_THEIRS = Submission.person_id == bindparam("person_id")
_LIMITS = select(
    select(func.count()).where(_THEIRS, UNFINISHED).scalar_subquery(),
    select(Submission.created_at)
    .where(_THEIRS, Submission.created_at > bindparam("since"), COUNTS)
    .order_by(Submission.created_at.desc())
    .offset(bindparam("allowed"))
    .limit(1)
    .scalar_subquery(),
)
_BY_ID = (
    select(Submission)
    .join(Person)
    .options(contains_eager(Submission.person))
    .where(Submission.id == bindparam("id"))
)


def accept(
    session: Session,
    person_id: int,
    version: Version,
    code: str,
    key: str,
    received_at: datetime,
    task_id: int | None,
) -> tuple[Submission, bool]:
    """Gives the submission, and whether this call added it. Raises Refusal.

    The same code under the same `key` is one submission, however often it is sent.
    """
    code = checked_source(code)
    identity = (person_id, version.id, task_id, key, code)
    id = digest(repr(identity))[:32] if key else secrets.token_hex(16)
    # One person's submissions take turns here, or several could pass the limits together.
    lock_person(session, person_id)
    if key and (earlier := session.get(Submission, id)):
        return earlier, False
    task_id = terms.admit(session, person_id, version.exercise.slug, received_at, task_id)
    _check_limits(session, person_id)
    submission = Submission(
        id=id,
        person_id=person_id,
        version_id=version.id,
        task_id=task_id,
        code=code,
        created_at=received_at,
    )
    session.add(submission)
    session.flush()
    return submission, True


def submitter(session: Session, id: str) -> Owner:
    submission = session.get(Submission, id)
    return f"person:{submission.person_id}" if submission else None


def find(session: Session, id: str, owner: ColumnElement[bool]) -> Submission:
    """The submission, if its person meets `owner`. Another's looks like one that never was."""
    submission = None
    if id.isalnum():  # Not every string can be sent to the database.
        submission = session.scalar(_BY_ID.where(owner), {"id": id})
    if submission is None:
        raise Refusal(404, "no-such-submission", N_("There is no such submission."))
    return submission


def attempts_at(person_id: int, slug: str) -> Select[Submission]:
    """Newest first."""
    query = select(Submission).join(ExerciseVersion).join(ExerciseEntry)
    theirs = query.where(Submission.person_id == person_id, ExerciseEntry.slug == slug)
    return theirs.order_by(Submission.created_at.desc(), Submission.id)


def latest(session: Session, person_id: int, slug: str) -> Submission | None:
    return session.scalar(attempts_at(person_id, slug).limit(1))


def solved(session: Session, person_id: int) -> set[str]:
    """The slugs of the exercises that this person has passed, in any version."""
    query = select(ExerciseEntry.slug).join(ExerciseVersion).join(Submission).distinct()
    passes = query.where(Submission.person_id == person_id, Submission.status == "passed")
    return set(session.scalars(passes))


def checked_source(code: str) -> str:
    """`code` as it is stored and run. Raises Refusal."""
    code = normalize(code)
    if re.search("[\0\ud800-\udfff]", code):
        message = N_("The code is not text: it holds a NUL character or half a surrogate pair.")
        raise Refusal(422, "source-not-text", message)
    check_size(code.encode())
    return code


def check_size(source: bytes) -> None:
    if len(source) > MAX_SOURCE_BYTES:
        message = N_("The code is longer than the limit of %(kib)s KiB.")
        raise Refusal(413, "source-too-large", message, kib=MAX_SOURCE_BYTES // 1024)


def _check_limits(session: Session, person_id: int) -> None:
    minute_ago = now() - timedelta(minutes=1)
    values = {"person_id": person_id, "since": minute_ago, "allowed": MAX_A_MINUTE - 1}
    unfinished, next_to_lapse = session.execute(_LIMITS, values).one()
    if unfinished >= MAX_UNFINISHED:
        raise Refusal(
            429,
            "too-many-unfinished",
            N_("At most %(limit)s submissions can wait for a verdict at once. Try again shortly."),
            headers={"Retry-After": "1"},
            limit=MAX_UNFINISHED,
        )
    if next_to_lapse:
        seconds = math.ceil((next_to_lapse - minute_ago).total_seconds())
        raise Refusal(
            429,
            "too-many-submissions",
            N_("The limit is %(limit)s submissions a minute. Try again in %(seconds)s s."),
            headers={"Retry-After": str(seconds)},
            limit=MAX_A_MINUTE,
            seconds=seconds,
        )
