"""Access tokens for a platform's services. They stay in memory, as a lost one costs a request."""

import secrets
import time
from collections.abc import Callable, Collection

import httpx
from pydantic import BaseModel, Field

from app.core.database import Database
from app.core.errors import N_
from app.lti_services import keys
from app.lti_services.failures import Faltered, Rejected, Unavailable, parsed, quote
from app.models.lti import LtiRegistration

MARGIN_SECONDS = 60

NOT_ALLOWED = N_(
    "The LMS does not let ndkata use this service (%(scope)s). "
    "Its administrator can allow it in the tool's settings."
)
NO_TOKEN = N_(
    "The LMS gave ndkata no access token (%(answer)s). An administrator should check the client "
    "id, the token address, and that the LMS can reach ndkata's keys."
)

_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600
    scope: str | None = None


def token_for(
    database: Database,
    registration: LtiRegistration,
    scopes: Collection[str],
    send: Callable[..., httpx.Response],
    renew: bool = False,
) -> str:
    """A token with at least one of `scopes`. Raises Rejected or Unavailable."""
    scope = " ".join(sorted(scopes))
    name = registration.token_url, registration.client_id, scope
    token, good_until = _tokens.get(name, ("", 0))
    if not renew and time.time() < good_until:
        return token
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": _assertion(database, registration),
        "scope": scope,
    }
    try:
        response = send("POST", registration.token_url, data=form)
    except Faltered as error:  # Every grade needs a token, so this is no one grade's fault.
        raise Unavailable(NO_TOKEN, **error.params) from error
    if response.is_success:
        grant = parsed(response, _Grant)
        # Moodle and Open edX narrow the scopes in silence.
        if grant.scope is None or set(grant.scope.split()) & set(scopes):
            _tokens[name] = grant.access_token, time.time() + grant.expires_in - MARGIN_SECONDS
            return grant.access_token
    elif "invalid_scope" not in response.text:
        # With no token no grade can be sent, so all of them wait for the repair, and none fails.
        raise Unavailable(NO_TOKEN, answer=quote(response))
    raise Rejected(NOT_ALLOWED, scope=min(scopes).rpartition("/")[2])


def _assertion(database: Database, registration: LtiRegistration) -> str:
    claims = {
        "iss": registration.client_id,
        "sub": registration.client_id,
        "aud": registration.token_audience or registration.token_url,
        "jti": secrets.token_urlsafe(),
    }
    with database.write() as session:
        return keys.sign(session, claims)
