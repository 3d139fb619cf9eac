"""Lets a caller repeat a request whose answer was lost, without creating anything twice."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.models.tokens import IdempotencyKey


def earlier(session: Session, token_id: int, key: str | None, request_digest: str) -> str | None:
    """The id of what this key has created, if anything. Raises Refusal."""
    record = session.get(IdempotencyKey, (token_id, key)) if key else None
    if record and record.request_digest != request_digest:
        message = N_("This Idempotency-Key was already used with another request.")
        raise Refusal(422, "idempotency-key-reused", message)
    return record.resource_id if record else None


def once(
    session: Session,
    token_id: int,
    key: str | None,
    request_digest: str,
    create: Callable[[], object],
) -> str:
    """The id that `create` returns, or returned the first time this token sent this key.

    Call it under `Database.write_retrying`: of two requests that race, one fails on the key's
    primary key, is rolled back, and finds the other's row when it is run again.
    """
    if key is None:
        return str(create())
    if (id := earlier(session, token_id, key, request_digest)) is not None:
        return id
    record = IdempotencyKey(
        token_id=token_id, key=key, request_digest=request_digest, resource_id=""
    )
    session.add(record)
    # `create` may count against a quota. With the key stored first, the loser of a race fails
    # here and gets the winner's id, instead of being refused for a quota that the winner used.
    session.flush()
    record.resource_id = str(create())
    return record.resource_id
