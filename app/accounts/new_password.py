"""Replacing a password: by knowing the old one, or by a one-time link, so no mail is needed."""

from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from app.accounts import passwords, register, sign_ins
from app.core import throttle
from app.core.credentials import digest, new_secret
from app.core.database import Database
from app.core.errors import N_, Refusal
from app.models.base import now
from app.models.courses import Member
from app.models.people import Account, ResetLink

LINK_LIFETIME = timedelta(hours=24)


def change(database: Database, account: Account, current: str, new: str) -> str:
    """Returns the secret of a new sign-in, the only one left. Raises Refusal."""
    database.write_retrying(lambda session: throttle.PASSWORDS.count(session, account.username))
    wrong = Refusal(403, "wrong-password", N_("The current password is wrong."))
    if not passwords.matches(current, account.password_hash):
        raise wrong
    password_hash = passwords.hash_new(new)
    with database.write() as session:
        if not sign_ins.password_stands(session, account):
            raise wrong
        return _replace(session, account, password_hash)


def issue_link(session: Session, username: str, course_id: int | None = None) -> str:
    """The path of a link that replaces the account's earlier one. Raises Refusal."""
    account = register.find(session, username)
    if account is None:
        raise Refusal(404, "no-such-account", N_("There is no account with that username."))
    secret, expiry = new_secret(), now() + LINK_LIFETIME
    link = {"digest": digest(secret), "expires_at": expiry, "course_id": course_id}
    session.merge(ResetLink(person_id=account.person_id, **link))
    return f"/reset?t={secret}"


def course_may_reset(session: Session, course_id: int, person_id: int) -> bool:
    """Only an account that the course itself gave out, and that opens nothing beyond it."""
    account = session.get(Account, person_id)
    seats = select(Member.course_id, Member.role, Member.made_account)
    held = [tuple(seat) for seat in session.execute(seats.filter_by(person_id=person_id))]
    is_plain = account is not None and not (account.is_administrator or account.may_teach)
    return is_plain and held == [(course_id, "learner", True)]


def account_of_link(database: Database, address: str, secret: str) -> Account:
    """Leaves the link unused, since chat apps open links to preview them. Raises Refusal."""
    with database.read() as session:
        query = select(ResetLink).where(ResetLink.expires_at > now())
        link = session.scalar(query.filter_by(digest=digest(secret)))
        # The account may have gained rights since an instructor issued the link.
        if (
            link
            and link.course_id
            and not course_may_reset(session, link.course_id, link.person_id)
        ):
            link = None
        account = session.get(Account, link.person_id) if link else None
    if account is None:
        raise wrong_link(database, address)
    return account


def wrong_link(database: Database, address: str) -> Refusal:
    """Counts a try at a link that does not work."""
    database.write_retrying(lambda session: throttle.WRONG_RESET_LINKS.count(session, address))
    return no_such_link()


def redeem_link(database: Database, account: Account, secret: str, new: str) -> str:
    """Returns the secret of a new sign-in, the only one left. Raises Refusal."""
    password_hash = passwords.hash_new(new)
    with database.write() as session:
        use = delete(ResetLink).filter_by(person_id=account.person_id, digest=digest(secret))
        if session.scalar(use.returning(ResetLink.person_id)) is None:
            raise no_such_link()
        return _replace(session, account, password_hash)


def _replace(session: Session, account: Account, password_hash: str) -> str:
    person_id = account.person_id
    theirs = update(Account).filter_by(person_id=person_id)
    session.execute(theirs.values(password_hash=password_hash))
    session.execute(delete(ResetLink).filter_by(person_id=person_id))
    throttle.PASSWORDS.forgive(session, account.username)
    sign_ins.end_all(session, person_id)
    return sign_ins.start(session, person_id)


def no_such_link() -> Refusal:
    message = N_("This link has expired, been used or been replaced. Ask for a new one.")
    return Refusal(404, "no-such-link", message)
