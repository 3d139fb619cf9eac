"""API tokens. Each is shown once, when it is made; the database keeps its digest."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.credentials import digest, new_secret
from app.errors import N_, Refusal
from app.models.base import now
from app.models.people import Person
from app.models.tokens import ApiToken

PREFIX = "ndk_"  # Lets people and secret scanners recognise one.


def create(session: Session, name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= 100):
        raise Refusal(422, "bad-name", N_("A token's name is 1 to 100 printable characters."))
    secret = PREFIX + new_secret()
    session.add(ApiToken(name=name, digest=digest(secret)))
    return secret


def find(session: Session, secret: str) -> ApiToken | None:
    return session.scalar(
        select(ApiToken).where(ApiToken.digest == digest(secret), ApiToken.revoked_at.is_(None))
    )


def active(session: Session) -> Sequence[ApiToken]:
    return session.scalars(
        select(ApiToken).where(ApiToken.revoked_at.is_(None)).order_by(ApiToken.id)
    ).all()


def revoke(session: Session, id: int) -> None:
    token = session.get(ApiToken, id)
    if token is None or token.revoked_at:
        raise Refusal(404, "no-such-token", N_("No active token has the id %(id)s."), id=id)
    token.revoked_at = now()


def learner(session: Session, token: ApiToken, external_id: str) -> Person:
    """The person whom this token's holder knows as `external_id`, created on first use."""
    identity = {"token_id": token.id, "external_id": external_id}
    person = session.scalar(select(Person).filter_by(**identity))
    if person is None:
        person = Person(**identity)
        session.add(person)
        session.flush()
    return person
