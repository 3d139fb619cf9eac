"""Accepting a submission within the limits, and finding it again."""

import math
import re
import secrets
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session, contains_eager

from app.assignments import terms
from app.catalogue import Version
from app.credentials import digest
from app.errors import N_, Refusal
from app.models.base import now
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.people import Person
from app.models.submissions import COUNTS, Submission
from grader.grading import MAX_SOURCE_BYTES
from grader.text import normalize

MAX_UNFINISHED = 3
MAX_A_MINUTE = 30

UNFINISHED = Submission.state.in_(("queued", "grading"))


def accept(
    session: Session,
    person_id: int,
    version: Version,
    code: str,
    key: str,
    received_at: datetime,
    task_id: int | None,
) -> str:
    """Adds a submission and returns its id. Raises Refusal.

    The same code under the same `key` is one submission, however often it is sent.
    """
    code = checked_source(code)
    identity = (person_id, version.id, task_id, key, code)
    id = digest(repr(identity))[:32] if key else secrets.token_hex(16)
    # One person's submissions take turns here, or several could pass the limits together.
    session.execute(select(Person.id).filter_by(id=person_id).with_for_update(key_share=True))
    if key and session.get(Submission, id) is not None:
        return id
    task_id = terms.admit(session, person_id, version.exercise.slug, received_at, task_id)
    _check_unfinished(session, person_id)
    _check_rate(session, person_id)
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
    return submission.id


def find(session: Session, id: str, owner: ColumnElement[bool]) -> Submission:
    """The submission, if its person meets `owner`. Another's looks like one that never was."""
    submission = None
    if id.isalnum():  # Not every string can be sent to the database.
        query = select(Submission).join(Person).options(contains_eager(Submission.person))
        submission = session.scalar(query.where(Submission.id == id, owner))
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


def count_unfinished(session: Session, person_id: int) -> int:
    query = select(func.count()).where(Submission.person_id == person_id, UNFINISHED)
    return session.execute(query).scalar_one()


def _check_unfinished(session: Session, person_id: int) -> None:
    if count_unfinished(session, person_id) >= MAX_UNFINISHED:
        raise Refusal(
            429,
            "too-many-unfinished",
            N_("At most %(limit)s submissions can wait for a verdict at once. Try again shortly."),
            headers={"Retry-After": "1"},
            limit=MAX_UNFINISHED,
        )


def _check_rate(session: Session, person_id: int) -> None:
    minute_ago = now() - timedelta(minutes=1)
    next_to_lapse = session.scalar(
        select(Submission.created_at)
        .where(Submission.person_id == person_id, Submission.created_at > minute_ago, COUNTS)
        .order_by(Submission.created_at.desc())
        .offset(MAX_A_MINUTE - 1)
        .limit(1)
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
