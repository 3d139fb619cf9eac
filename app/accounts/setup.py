"""The one-time link that creates the first administrator, in place of a default password."""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from app.accounts import register, sign_ins, sign_up
from app.core.credentials import digest, new_secret
from app.core.database import Database
from app.core.errors import N_, Refusal
from app.models.people import Account, SetupLink


def issue(session: Session) -> str | None:
    """The secret of a link that replaces earlier ones, or None if there is an administrator."""
    session.execute(delete(SetupLink))
    if _has_administrator(session):
        return None
    secret = new_secret()
    session.add(SetupLink(digest=digest(secret)))
    return secret


def check(session: Session, secret: str) -> SetupLink:
    link = session.get(SetupLink, digest(secret), with_for_update=True)
    if link is None or _has_administrator(session):
        message = N_("This link has been used, or the server has printed a newer one.")
        raise Refusal(404, "no-such-link", message)
    return link


def redeem(
    database: Database, secret: str, username: str, password: str, open_sign_up: bool
) -> str:
    """Creates the administrator, signed in. Returns the sign-in's secret. Raises Refusal."""
    account = register.draft(username, password, is_administrator=True)
    with database.write() as session:
        session.delete(check(session, secret))
        register.add(session, account)
        sign_up.set_open(session, open_sign_up)
        return sign_ins.start(session, account.person_id)


def _has_administrator(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(Account.is_administrator))))
