"""Starting a course, and changing what it is called and who may join."""

import secrets
import unicodedata

from sqlalchemy.orm import Session

from app.accounts.profile import checked_zone
from app.core.access import Actor
from app.core.errors import N_, Refusal
from app.models.courses import Course, Member

MAX_TITLE_LENGTH = 200


def create(session: Session, actor: Actor, title: str, time_zone: str = "UTC") -> Course:
    """Whoever starts a course is its instructor. Raises Refusal."""
    if not actor.may_teach:
        message = N_("An administrator must let you teach before you can start a course.")
        raise Refusal(403, "may-not-teach", message)
    course = Course(title=_checked_title(title), time_zone=checked_zone(time_zone))
    session.add(course)
    session.flush()
    if actor.person_id:
        seat = {"course_id": course.id, "person_id": actor.person_id}
        session.add(Member(**seat, role="instructor", name=actor.name))
    return course


def change(session: Session, course_id: int, title: str | None, time_zone: str | None) -> Course:
    """None leaves a setting as it is. Raises Refusal."""
    course = session.get_one(Course, course_id)
    if title is not None:
        course.title = _checked_title(title)
    if time_zone is not None:
        course.time_zone = checked_zone(time_zone)
    return course


def set_join_link(session: Session, course_id: int, *, on: bool) -> Course:
    """Either way, the link before it stops working."""
    course = session.get_one(Course, course_id)
    course.join_secret = secrets.token_urlsafe(16) if on else None
    return course


def _checked_title(title: str) -> str:
    title = unicodedata.normalize("NFC", " ".join(title.split()))
    if not (0 < len(title) <= MAX_TITLE_LENGTH and title.isprintable()):
        message = N_("A course's title has 1 to %(max)s printable characters.")
        raise Refusal(422, "bad-title", message, max=MAX_TITLE_LENGTH)
    return title
