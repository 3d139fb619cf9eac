"""Trying code on the examples, or on a typed call. A run is not stored and costs no attempt."""

from datetime import timedelta

from sqlalchemy.orm import Session

from app.accounts.throttle import Limit
from app.catalogue import Version
from app.errors import N_, Refusal
from app.service import Service
from app.submissions import checked_source
from grader.verdict import Run

MAX_CALL_CHARACTERS = 4000
RATE = Limit(
    "too-many-runs",
    120,
    timedelta(minutes=1),
    N_("That is a lot of runs in one minute. Try again in %(seconds)s s."),
)


async def run(
    service: Service, person_id: int, slug: str, code: str, call: str = ""
) -> tuple[Run, Version]:
    """Raises Refusal."""
    if len(call) > MAX_CALL_CHARACTERS:
        message = N_("The call is longer than the limit of %(limit)s characters.")
        raise Refusal(413, "call-too-large", message, limit=MAX_CALL_CHARACTERS)
    code, call = checked_source(code), checked_source(call).strip()

    def admit(session: Session) -> Version:
        RATE.count(session, str(person_id))
        return service.catalogue.current(session, slug)

    version = await service.database.write_in_turn(admit)
    return await service.dispatcher.run(person_id, version.exercise, code, call or None), version
