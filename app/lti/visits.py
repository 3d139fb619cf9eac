"""Being signed in by a launch, inside the platform's frame."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.core.credentials import digest, new_secret
from app.lti.registrations import framers
from app.models.base import now
from app.models.lti import LtiContext, LtiRegistration, LtiVisit

LIFETIME = timedelta(hours=12)


@dataclass(frozen=True)
class Visit:
    secret: str
    registration_id: int
    framers: list[str]
    person_id: int | None = None
    is_over: bool = False


def start(session: Session, context: LtiContext, person_id: int | None) -> str:
    session.execute(delete(LtiVisit).where(LtiVisit.expires_at < now()))
    secret = new_secret()
    who = {"context_id": context.id, "person_id": person_id}
    session.add(LtiVisit(digest=digest(secret), expires_at=now() + LIFETIME, **who))
    return secret


def find(session: Session, registration_id: int, secret: str) -> Visit:
    """One that is over still knows its platform, in whose frame it must say so."""
    registration = session.get(LtiRegistration, registration_id)
    query = select(LtiVisit).join(LtiContext).join(LtiRegistration)
    query = query.where(LtiRegistration.id == registration_id, LtiRegistration.is_active)
    row = session.scalar(
        query.where(LtiVisit.digest == digest(secret), LtiVisit.expires_at > now())
    )
    origins = framers(registration) if registration else []
    return Visit(secret, registration_id, origins, row.person_id if row else None, not row)
