"""Keeps a file between its preview and its import, since a form cannot send it twice."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.core.credentials import digest, new_secret
from app.core.errors import N_, Refusal
from app.models.base import now
from app.models.courses import RosterUpload

LIFETIME = timedelta(hours=1)
MAX_PER_COURSE = 5


def keep(session: Session, course_id: int, content: bytes) -> str:
    """Returns its id. A course holds a few, as each section's list may be open in a tab."""
    theirs = select(RosterUpload.id).filter_by(course_id=course_id)
    oldest = theirs.order_by(RosterUpload.expires_at.desc()).offset(MAX_PER_COURSE - 1)
    stale = (RosterUpload.expires_at < now()) | RosterUpload.id.in_(oldest)
    session.execute(delete(RosterUpload).where(stale))
    id, expiry = digest(new_secret()), now() + LIFETIME
    session.add(RosterUpload(id=id, course_id=course_id, content=content, expires_at=expiry))
    return id


def content_of(session: Session, course_id: int, id: str) -> bytes:
    held = select(RosterUpload.id).filter_by(course_id=course_id)
    if id in session.scalars(held.where(RosterUpload.expires_at > now())).all():
        return session.get_one(RosterUpload, id).content
    raise Refusal(404, "no-such-upload", N_("This preview has ended. Choose the file again."))


def discard(session: Session, id: str) -> None:
    session.execute(delete(RosterUpload).filter_by(id=id))
