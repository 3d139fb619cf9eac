"""Trying code on the examples, or on a typed call. A run is not kept and costs no attempt."""

import logging
import secrets
from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.catalogue.versions import Version
from app.core.access import actor_with_id
from app.core.errors import N_, Refusal
from app.core.throttle import Limit
from app.jobs import Context, Dispatcher, Service, job
from app.jobs.shares import Owner
from app.models.base import now
from app.models.runs import RunRequest
from app.submissions import reports
from app.submissions.regrouping import regrouped
from app.submissions.source import checked_source
from grader.verdict import Run

log = logging.getLogger(__name__)

MAX_CALL_CHARACTERS = 4000
MAX_UNFINISHED = 2
WAIT_SECONDS = 60
RATE = Limit(
    "too-many-runs",
    120,
    timedelta(minutes=1),
    N_("That is a lot of runs in one minute. Try again in %(seconds)s s."),
)


async def run(
    service: Service, person_id: int, slug: str, code: str, call: str = ""
) -> reports.Feedback:
    """Raises Refusal."""
    if len(call) > MAX_CALL_CHARACTERS:
        message = N_("The call is longer than the limit of %(limit)s characters.")
        raise Refusal(413, "call-too-large", message, limit=MAX_CALL_CHARACTERS)
    code, call = checked_source(code), checked_source(call).strip()
    id = secrets.token_hex(16)

    def admit(session: Session) -> Version:
        RATE.count(session, str(person_id))
        _check_unfinished(session, person_id)
        version = service.catalogue.current(session, slug, actor_with_id(session, person_id))
        session.add(
            RunRequest(id=id, person_id=person_id, version_id=version.id, code=code, call=call)
        )
        service.dispatcher.enqueue(session, carry_out_run, id)
        return version

    def collect(session: Session) -> reports.Feedback | None:
        stored = session.scalar(delete(RunRequest).filter_by(id=id).returning(RunRequest.result))
        if stored is None:
            return None
        tried = Run.model_validate_json(stored)
        return reports.for_run(session, service.catalogue, person_id, tried, version)

    version = await service.database.write_in_thread(admit)
    finished = select(RunRequest.id).where(RunRequest.id == id, RunRequest.result.is_not(None))
    await service.dispatcher.wait(carry_out_run, id, lambda s: s.scalar(finished), WAIT_SECONDS)
    result = await service.database.write_in_thread(collect)
    if result is None:
        raise Refusal(503, "busy", N_("The grader is busy. Run it again in a moment."))
    return result


def _check_unfinished(session: Session, person_id: int) -> None:
    abandoned = RunRequest.created_at < now() - timedelta(seconds=2 * WAIT_SECONDS)
    session.execute(delete(RunRequest).where(abandoned))
    theirs = select(func.count()).where(RunRequest.person_id == person_id)
    if session.execute(theirs.where(RunRequest.result.is_(None))).scalar_one() >= MAX_UNFINISHED:
        message = N_("Your earlier runs have not finished yet. Try again shortly.")
        raise Refusal(429, "runs-unfinished", message, headers={"Retry-After": "1"})


def _unfinished(session: Session) -> Iterable[str]:
    return session.scalars(select(RunRequest.id).where(RunRequest.result.is_(None)))


def _runner(session: Session, id: str) -> Owner:
    request = session.get(RunRequest, id)
    return f"person:{request.person_id}" if request else None


def _give_up(session: Session, dispatcher: Dispatcher, id: str) -> None:
    result = Run.our_fault("the run never ended").model_dump_json()
    session.execute(update(RunRequest).filter_by(id=id, result=None).values(result=result))


@job("carry_out_run", "live", pending=_unfinished, owner=_runner, give_up=_give_up)
def carry_out_run(context: Context, id: str) -> float | None:
    with context.database.read() as session:
        request = session.get(RunRequest, id)
        if request is None or request.result:
            return None
        exercise = context.catalogue.version(session, request.version_id).exercise
    result = context.grader.run(exercise, request.code, request.call or None)
    result = regrouped(context, result, request.version_id, request.code, request.person_id, None)
    if result.fault:
        log.error("Our fault in a run of %s: %s", exercise.slug, result.fault)
    with context.database.write() as session:
        session.execute(update(RunRequest).filter_by(id=id).values(result=result.model_dump_json()))
    return None
