"""One-time links with which an API caller sends one of its learners into an exercise."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.accounts import new_password, sign_ins, tokens
from app.core import throttle
from app.core.access import actor_with_id
from app.core.credentials import digest
from app.core.errors import N_, Refusal
from app.models.base import now
from app.models.courses import Member
from app.models.people import Account, Person
from app.models.tokens import ApiToken, SignInLink

SIGN_IN_LIFETIME = timedelta(hours=12)  # Short, since the caller can always send a new link.
LIMIT = throttle.Limit(
    "too-many-links",
    30,
    timedelta(minutes=1),
    N_("Too many links for this learner. Try again in %(seconds)s s."),
)


def issue(
    session: Session, token: ApiToken, person_id: int, path: str, secret: str, seconds: int
) -> SignInLink:
    """Raises Refusal."""
    _check(session, token, person_id)
    LIMIT.count(session, str(person_id))
    session.execute(delete(SignInLink).where(SignInLink.expires_at < now()))
    link = SignInLink(
        digest=digest(secret),
        token_id=token.id,
        person_id=person_id,
        path=path,
        expires_at=now() + timedelta(seconds=seconds),
    )
    session.add(link)
    return link


def find(session: Session, secret: str) -> SignInLink:
    """Leaves the link unused, since mail programs open links to scan them. Raises Refusal."""
    link = session.get(SignInLink, digest(secret))
    if link is None or link.expires_at <= now():
        raise new_password.no_such_link()
    token = session.get_one(ApiToken, link.token_id)
    if token.revoked_at or tokens.has_expired(token):
        raise new_password.no_such_link()
    _check(session, token, link.person_id)  # They may have gained rights since it was issued.
    return link


def learner_of(session: Session, secret: str) -> Person:
    """Whom the link would sign in. Raises Refusal."""
    return session.get_one(Person, find(session, secret).person_id)


def redeem(session: Session, secret: str) -> tuple[str, str]:
    """A sign-in's secret, and the path to go to. Raises Refusal."""
    link = find(session, secret)
    use = delete(SignInLink).filter_by(digest=link.digest).returning(SignInLink.digest)
    if session.scalar(use) is None:
        raise new_password.no_such_link()
    return sign_ins.start(session, link.person_id, SIGN_IN_LIFETIME), link.path


def _check(session: Session, token: ApiToken, person_id: int) -> None:
    seats = session.scalars(select(Member).filter_by(person_id=person_id)).all()
    # `may_teach` holds for every administrator too, so this refuses them as well.
    if actor_with_id(session, person_id).may_teach or any(s.role != "learner" for s in seats):
        message = N_("A sign-in link is only for learners. Staff sign in with their password.")
        raise Refusal(403, "not-a-learner", message)
    # A sign-in opens all that the person has, and a roster can give a token anyone in its course.
    # So a token that is tied to a course may sign in only those who have nothing outside it.
    if token.course_id and (
        session.get(Account, person_id) or any(s.course_id != token.course_id for s in seats)
    ):
        message = N_("That would reach outside the course that this token is tied to.")
        raise Refusal(403, "outside-course", message)
