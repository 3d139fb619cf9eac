"""Remembers that a platform's person was erased, or its roster would bring them back."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.core.credentials import digest
from app.models.lti import LtiContext, LtiErasure, LtiPerson, LtiRegistration


def platform_of(session: Session, person_id: int) -> str | None:
    """The name of the LMS that this person comes from."""
    query = select(LtiRegistration).join(LtiPerson).filter_by(person_id=person_id)
    registration = session.scalar(query)
    return (registration.name or registration.issuer) if registration else None


def note(session: Session, person_id: int) -> None:
    """Call it before erasing anyone."""
    if known := session.get(LtiPerson, person_id):
        key = _key(known.tenant, known.sub)
        session.merge(LtiErasure(registration_id=known.registration_id, digest=key))


def among(session: Session, context: LtiContext, subs: list[str]) -> set[str]:
    keys = {_key(context.tenant, sub): sub for sub in subs}
    query = select(LtiErasure.digest).filter_by(registration_id=context.registration_id)
    return {keys[key] for key in session.scalars(query.where(LtiErasure.digest.in_(keys)))}


def forget(session: Session, context: LtiContext, sub: str) -> None:
    """They have come back of their own accord."""
    key = _key(context.tenant, sub)
    session.execute(
        delete(LtiErasure).filter_by(registration_id=context.registration_id, digest=key)
    )


def _key(tenant: str, sub: str) -> str:
    return digest(f"{tenant}\n{sub}")
