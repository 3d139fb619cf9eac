"""Making one's own account, which is closed until an administrator opens it."""

from sqlalchemy.orm import Session

from app.accounts import profile, register, sign_ins
from app.core import throttle
from app.core.database import Database
from app.core.errors import N_, Refusal
from app.models.people import Account
from app.models.site import SiteSettings

_ROW = 1


def is_open(session: Session) -> bool:
    settings = session.get(SiteSettings, _ROW)
    return bool(settings and settings.sign_up_is_open)


def set_open(session: Session, open: bool) -> None:
    session.merge(SiteSettings(id=_ROW, sign_up_is_open=open))


def check_open(session: Session) -> None:
    if not is_open(session):
        message = N_("Sign-up is closed. Ask whoever runs this site for an account.")
        raise Refusal(403, "sign-up-closed", message)


def join(database: Database, address: str, username: str, password: str, name: str) -> str:
    """Creates a learner, signed in. Returns the sign-in's secret. Raises Refusal."""
    with database.read() as session:
        check_open(session)
    account = draft(database, address, username, password, name)
    with database.write() as session:
        register.add(session, account)
        return sign_ins.start(session, account.person_id)


def draft(database: Database, address: str, username: str, password: str, name: str) -> Account:
    """A visitor's account, to `register.add`. It counts towards their network's limit."""
    database.write_retrying(lambda session: throttle.SIGN_UPS.count(session, address))
    account = register.draft(username, password)
    if name.strip():
        account.person.name = profile.checked_name(name)
    return account
