"""Our signing keys. A new one is published before it signs, and the old one stays a while after."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from joserfc import jwt
from joserfc.jwk import RSAKey
from sqlalchemy import delete, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.models.base import now
from app.models.lti import LtiKey

ALGORITHM = "RS256"
NOTICE = timedelta(days=1)
GRACE = timedelta(days=7)
BACKDATING_SECONDS = 10  # Open edX refuses a token from a clock that is 5 s ahead.
LIFETIME_SECONDS = 300


def sign(session: Session, claims: Mapping[str, Any]) -> str:
    """A JWT, with `iat` and `exp` unless given. The first use makes a key, so `session` writes."""
    key = signing(published(session)).private_jwk
    issued = int(now().timestamp()) - BACKDATING_SECONDS
    times = {"iat": issued, "exp": issued + LIFETIME_SECONDS}
    header = {"alg": ALGORITHM, "kid": key["kid"]}
    return jwt.encode(header, {**times, **claims}, _loaded(frozenset(key.items())))


def key_set(session: Session) -> dict[str, list[dict[str, str]]]:
    public = ("kty", "n", "e", "kid", "alg", "use")
    return {
        "keys": [{name: key.private_jwk[name] for name in public} for key in published(session)]
    }


def published(session: Session) -> list[LtiKey]:
    """Oldest first, and never none."""
    standing = or_(LtiKey.retires_at.is_(None), LtiKey.retires_at > now())
    query = select(LtiKey).where(standing).order_by(LtiKey.number)
    if keys := list(session.scalars(query)):
        return keys
    try:
        with session.begin_nested():
            session.add(_generate(1, now()))
    except IntegrityError:
        pass  # Another process made it first.
    return list(session.scalars(query))


def signing(keys: list[LtiKey]) -> LtiKey:
    return next((key for key in reversed(keys) if key.signs_from <= now()), keys[0])


def rotate(session: Session) -> None:
    """Raises Refusal."""
    keys = published(session)
    newest = keys[-1]
    if signing(keys) is not newest:
        raise Refusal(409, "key-waiting", N_("A new key is already waiting for its turn."))
    session.execute(delete(LtiKey).where(LtiKey.retires_at < now()))
    newest.retires_at = now() + NOTICE + GRACE
    session.add(_generate(newest.number + 1, now() + NOTICE))


def _generate(number: int, signs_from: datetime) -> LtiKey:
    key = RSAKey.generate_key(2048, {"alg": ALGORITHM, "use": "sig"}, auto_kid=True)
    return LtiKey(number=number, private_jwk=key.as_dict(private=True), signs_from=signs_from)


@lru_cache(maxsize=4)
def _loaded(jwk: frozenset[tuple[str, str]]) -> RSAKey:
    """Kept, since loading a private key checks its primes, which is slow."""
    return RSAKey.import_key(dict(jwk))
