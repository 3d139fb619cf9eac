"""What every endpoint shares: the token, the language, filters and the shape of a list."""

from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AfterValidator, BaseModel, Field

from app.accounts import scopes, tokens
from app.core.access import MAX_ID
from app.core.errors import N_, Refusal
from app.models.tokens import ApiToken
from app.web.api.scoping import scope_of
from app.web.dependencies import TheService
from app.web.language import negotiate
from grader.text import Language

T = TypeVar("T")

NO_CONTROL_CHARACTERS = r"^[^\x00-\x1f\x7f]*$"
LIMIT = 100
MAX_LIMIT = 200
MAX_WAIT_SECONDS = 60

_bearer = HTTPBearer(auto_error=False, description="A token from `ndkata token create NAME`.")


class Listing(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


def unknown_cursor() -> Refusal:
    return Refusal(422, "unknown-cursor", N_("This cursor is not ours. Start again without one."))


def learner_filter(caller: ApiToken, learner: str) -> tokens.LearnerName | None:
    """Whom the `learner` parameter of a list asks for, if it was given."""
    return tokens.LearnerName(caller.id, learner) if learner else None


def authenticate(
    request: Request,
    service: TheService,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> ApiToken:
    with service.database.read() as session:
        token = tokens.find(session, credentials.credentials) if credentials else None
    challenge = {"WWW-Authenticate": "Bearer"}
    if token is None:
        message = N_("Send a valid API token, as 'Authorization: Bearer TOKEN'.")
        raise Refusal(401, "bad-token", message, headers=challenge)
    if tokens.has_expired(token):
        message = N_("This token has expired. An administrator can rotate it.")
        raise Refusal(401, "expired-token", message, headers=challenge)
    scopes.require(token.scopes, scope_of(request.scope["route"]))
    request.state.actor = tokens.actor_of(token)
    return token


async def _language(
    request: Request,
    lang: Annotated[Language | None, Query(description="Overrides Accept-Language.")] = None,
) -> Language:
    return lang or negotiate(request.headers.get("Accept-Language", ""))


Caller = Annotated[ApiToken, Depends(authenticate)]
CallersLanguage = Annotated[Language, Depends(_language)]
Cursor = Annotated[
    str,
    Query(max_length=255, pattern=NO_CONTROL_CHARACTERS, description="The last page's `next`."),
]
Limit = Annotated[
    int,
    Query(ge=1, description=f"Items on a page; more than {MAX_LIMIT} counts as {MAX_LIMIT}."),
    AfterValidator(lambda limit: min(limit, MAX_LIMIT)),
]
Wait = Annotated[
    float,
    Query(
        allow_inf_nan=False,
        description=f"Seconds to wait for the work to end, clamped to 0..{MAX_WAIT_SECONDS}.",
    ),
]
IdFilter = Annotated[int | None, Query(ge=1, le=MAX_ID)]
NameFilter = Annotated[str, Query(max_length=255, pattern=NO_CONTROL_CHARACTERS)]
Search = Annotated[str, Query(max_length=200, description="Words of a name, id or address.")]
LearnerId = Annotated[
    str,
    Field(
        min_length=1,
        max_length=255,
        pattern=NO_CONTROL_CHARACTERS,
        description="Your own id for the person, created on first use. No other token shares it.",
    ),
]
YourLearnerId = Annotated[str | None, Field(description="Your id for the person, if you have one.")]
