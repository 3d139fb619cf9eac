"""What every endpoint shares: the token, the language and the shape of a list."""

from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

from app import tokens
from app.access import Actor
from app.errors import N_, Refusal
from app.models.tokens import ApiToken
from app.web.dependencies import TheService
from app.web.language import negotiate
from grader.text import Language

T = TypeVar("T")

NO_CONTROL_CHARACTERS = r"^[^\x00-\x1f\x7f]*$"

_bearer = HTTPBearer(auto_error=False, description="A token from `ndkata token create NAME`.")


class Listing(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


def authenticate(
    request: Request,
    service: TheService,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> ApiToken:
    with service.database.read() as session:
        token = tokens.find(session, credentials.credentials) if credentials else None
    if token is None:
        message = N_("Send a valid API token, as 'Authorization: Bearer TOKEN'.")
        raise Refusal(401, "bad-token", message, headers={"WWW-Authenticate": "Bearer"})
    request.state.actor = Actor(
        token.name, is_administrator=True, may_teach=True, token_id=token.id
    )
    return token


async def _language(
    request: Request,
    lang: Annotated[Language | None, Query(description="Overrides Accept-Language.")] = None,
) -> Language:
    return lang or negotiate(request.headers.get("Accept-Language", ""))


Caller = Annotated[ApiToken, Depends(authenticate)]
CallersLanguage = Annotated[Language, Depends(_language)]
Cursor = Annotated[
    str, Query(pattern=NO_CONTROL_CHARACTERS, description="The `next` of the page before.")
]
Limit = Annotated[int, Query(ge=1, description="Items on a page; more than 200 counts as 200.")]
MAX_LIMIT = 200
