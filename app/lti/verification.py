"""Whether a launch's token is the platform's own, meant for us, and for this very launch."""

import json
from datetime import timedelta
from typing import Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import update

from app.core import outbound
from app.jobs import Service
from app.lti.claims import LTI, Launch, Part, origin_of
from app.lti.refusals import Refused
from app.lti_services.keys import ALGORITHM
from app.models.base import now
from app.models.lti import LtiRegistration

SKEW_SECONDS = 60
KEYS_LAST = timedelta(hours=1)
REFETCH_PAUSE = timedelta(seconds=30)
MAX_KEY_SET_BYTES = 2**18

_REGISTRY = jws.JWSRegistry(algorithms=[ALGORITHM], strict_check_header=False)
_UNREADABLE = (JoseError, ValueError, TypeError, KeyError, AttributeError, RecursionError)


class _Envelope(Part):
    iss: str
    aud: str | list[str]
    azp: str | None = None
    iat: float = Field(allow_inf_nan=False)
    nbf: float = Field(0, allow_inf_nan=False)
    exp: float = Field(allow_inf_nan=False)
    nonce: str


class _KeySet(BaseModel):
    keys: list[dict[str, Any]]


def verify(
    service: Service, registration: LtiRegistration, token: str, nonce: str, site: str
) -> Launch:
    """`site` is our own address. Raises Refusal."""
    if not registration.is_active:
        raise Refused("switched-off")
    claims = _signed_claims(service, registration, token)
    try:
        _check_envelope(_Envelope.model_validate(claims), registration, nonce)
        launch = Launch.model_validate(claims)
    except ValidationError as error:
        path = error.errors()[0]["loc"]
        raise Refused("bad-claim", name=".".join(map(str, path)).removeprefix(LTI)) from None
    if not (launch.picker if launch.is_picking else launch.link):
        name = "deep_linking_settings" if launch.is_picking else "resource_link"
        raise Refused("bad-claim", name=name)
    if not (launch.target or launch.is_picking):
        raise Refused("bad-claim", name="target_link_uri")
    if launch.target and origin_of(launch.target) != origin_of(site):
        raise Refused("wrong-target", got=launch.target.partition("?")[0], wanted=site)
    return launch


def _check_envelope(token: _Envelope, registration: LtiRegistration, nonce: str) -> None:
    if token.iss != registration.issuer:
        raise Refused("wrong-issuer", got=token.iss, wanted=registration.issuer)
    ours = registration.client_id
    audience = [token.aud] if isinstance(token.aud, str) else token.aud
    if ours not in audience:
        raise Refused("wrong-audience", got=", ".join(audience), wanted=ours)
    if token.azp is None and len(audience) > 1:
        raise Refused("bad-claim", name="azp")
    if token.azp not in (None, ours):
        raise Refused("wrong-audience", got=token.azp, wanted=ours)
    moment = now().timestamp()
    if (late := moment - token.exp) > SKEW_SECONDS:
        raise Refused("expired", seconds=round(late))
    if (early := max(token.iat, token.nbf) - moment) > SKEW_SECONDS:
        raise Refused("too-early", seconds=round(early))
    if token.nonce != nonce:
        raise Refused("wrong-nonce")


def _signed_claims(service: Service, registration: LtiRegistration, token: str) -> object:
    try:
        signed = jws.extract_compact(token.encode(), registry=_REGISTRY)
        algorithm, kid = signed.headers()["alg"], signed.headers().get("kid")
        claims = json.loads(signed.payload)
    except _UNREADABLE:
        raise Refused("bad-token") from None
    if algorithm != ALGORITHM:
        raise Refused("bad-token")
    keys = _keys_named(service, registration, kid)
    if not keys:
        raise Refused("unknown-key", kid=kid, url=registration.jwks_url)
    for key in keys:
        try:
            public = RSAKey.import_key({name: key[name] for name in ("kty", "n", "e")})
            if jws.validate_compact(signed, public, registry=_REGISTRY):
                return claims
        except _UNREADABLE:
            continue
    raise Refused("bad-signature", url=registration.jwks_url)


def _keys_named(service: Service, registration: LtiRegistration, kid: object) -> list[Any]:
    """From our copy of the key set, which is fetched again when it is old or lacks the key."""

    def named(keys: list[Any]) -> list[Any]:
        return [key for key in keys if kid in (None, key.get("kid"))]

    known = named(registration.key_set)
    fetched_at, asked_at = registration.key_set_fetched_at, registration.key_set_asked_at
    is_fresh = known and fetched_at and now() - fetched_at < KEYS_LAST
    if is_fresh or (asked_at and now() - asked_at < REFETCH_PAUSE):
        return known
    changes: dict[str, object] = {"key_set_asked_at": now() if fetched_at else None}
    try:
        keys = _fetch(service, registration.jwks_url)
        changes |= {"key_set": keys, "key_set_fetched_at": now()}
        return named(keys)
    except Refused:
        if known:  # A hiccup at the key set's host must not keep a class out.
            return known
        raise
    finally:
        same = {"id": registration.id, "jwks_url": registration.jwks_url}
        with service.database.write() as session:
            session.execute(update(LtiRegistration).filter_by(**same).values(changes))


def _fetch(service: Service, url: str) -> list[dict[str, Any]]:
    try:
        answer = outbound.request(service.settings, "GET", url, max_bytes=MAX_KEY_SET_BYTES)
    except outbound.OutboundError as error:
        raise Refused("no-keys", url=url, cause=error) from None
    try:
        return _KeySet.model_validate_json(answer.content).keys
    except ValidationError:
        raise Refused("no-keys", url=url, cause=f"(HTTP {answer.status_code})") from None
