"""API tokens, for a token that has the `admin` scope."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import AwareDatetime, Field
from sqlalchemy.orm import Session

from app.accounts import tokens
from app.accounts.scopes import Scope
from app.core.access import MAX_ID
from app.core.errors import N_, Refusal
from app.models.tokens import ApiToken
from app.web.access import RowId, administrator
from app.web.api.conventions import (
    LIMIT,
    Caller,
    Limit,
    Listing,
)
from app.web.api.examples import RequestBody, Shape
from app.web.api.id_pages import IdCursor, page_of
from app.web.api.retries import Once
from app.web.dependencies import TheService

router = APIRouter(prefix="/tokens", tags=["tokens"], dependencies=[Depends(administrator)])

TokenName = Annotated[str, Field(min_length=1, max_length=100, examples=["my-lms"])]


class NewToken(RequestBody):
    name: TokenName
    scopes: list[Scope] | None = Field(
        None,
        min_length=1,
        max_length=50,
        description="By default `admin`, or with `course_id` all the others.",
        examples=[["submissions:write", "grades:read"]],
    )
    course_id: int | None = Field(
        None, ge=1, le=MAX_ID, description="The only one that it reaches."
    )
    expires_at: AwareDatetime | None = Field(None, description="By default, when yours does.")


class Rotation(RequestBody):
    expires_at: AwareDatetime | None = Field(None, description="By default it stays as it is.")


class TokenDetail(Shape):
    id: int
    name: TokenName
    scopes: list[Scope]
    course_id: int | None
    created_at: datetime
    expires_at: datetime | None


class CreatedToken(TokenDetail):
    token: str | None = Field(
        description="The secret. It is never shown again, so on a repeat it is null.",
        examples=["ndk_EXAMPLE"],
    )


@router.get("")
def list_tokens(
    service: TheService, cursor: IdCursor = "", limit: Limit = LIMIT
) -> Listing[TokenDetail]:
    """Those that are not revoked, oldest first."""
    with service.database.read() as session:
        active = [token for token in tokens.active(session) if token.id > int(cursor or 0)]
    return page_of(lambda size: active[:size], limit, lambda t: t.id, TokenDetail.model_validate)


@router.post("", status_code=201)
def create_token(service: TheService, caller: Caller, once: Once, body: NewToken) -> CreatedToken:
    """It cannot outlive the token that makes it."""
    expires_at = body.expires_at or caller.expires_at
    _check_lifetime(caller, expires_at)

    def store(session: Session) -> CreatedToken:
        secret = None

        def create() -> int:
            nonlocal secret
            secret = tokens.create(session, body.name, body.scopes, body.course_id, expires_at)
            token = tokens.find(session, secret)
            assert token
            return token.id

        token = tokens.get(session, int(once(session, body, create)))
        return _with_secret(token, secret)

    return service.database.write_retrying(store)


@router.post("/{token_id}/rotate")
def rotate_token(
    service: TheService, caller: Caller, token_id: RowId, body: Rotation | None = None
) -> CreatedToken:
    """Replaces the secret at once. The token keeps its learners, scopes and idempotency keys."""
    with service.database.write() as session:
        token = tokens.get(session, token_id)
        _check_lifetime(caller, token.expires_at)
        secret = tokens.rotate(session, token_id, body.expires_at if body else None)
        _check_lifetime(caller, token.expires_at)
        return _with_secret(token, secret)


@router.delete("/{token_id}", status_code=204)
def revoke_token(service: TheService, token_id: RowId) -> None:
    """It stops for good. Its learners' work stays, but no other token gets their ids."""
    with service.database.write() as session:
        tokens.revoke(session, token_id)


def _check_lifetime(caller: ApiToken, expires_at: datetime | None) -> None:
    if caller.expires_at and (expires_at is None or expires_at > caller.expires_at):
        message = N_("A token cannot give out one that outlives it.")
        raise Refusal(403, "stronger-token", message)


def _with_secret(token: ApiToken, secret: str | None) -> CreatedToken:
    return CreatedToken(**dict(TokenDetail.model_validate(token)), token=secret)
