"""Lets a caller repeat a request whose answer was lost, without creating anything twice."""

from collections.abc import Callable

from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.credentials import digest
from app.errors import N_, Refusal
from app.models.tokens import ApiToken, IdempotencyKey


def once(
    session: Session,
    token: ApiToken,
    key: str | None,
    request: BaseModel,
    create: Callable[[], str],
) -> str:
    """The id that `create` returns, or returned the first time this token sent this key.

    Call it under `Database.write_racing`: of two requests that race, one fails on the key's
    primary key, is rolled back, and finds the other's row when it is run again.
    """
    if key is None:
        return create()
    request_digest = digest(type(request).__name__ + request.model_dump_json())
    earlier = session.get(IdempotencyKey, (token.id, key))
    if earlier is None:
        record = IdempotencyKey(
            token_id=token.id, key=key, request_digest=request_digest, resource_id=""
        )
        session.add(record)
        session.flush()  # Claimed first, so that the loser of a race does not meet a quota.
        record.resource_id = create()
        return record.resource_id
    if earlier.request_digest != request_digest:
        message = N_("This Idempotency-Key was already used with another request.")
        raise Refusal(422, "idempotency-key-reused", message)
    return earlier.resource_id
