"""Who administers the site and who may teach, and accounts that an administrator makes."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.accounts import directory, new_password, profile, register
from app.core.credentials import new_secret
from app.core.database import Database
from app.core.errors import N_, Refusal
from app.models.people import Account, Person


def create(
    database: Database, username: str, name: str, *, is_administrator: bool, may_teach: bool
) -> tuple[Person, str]:
    """The person, and the path of the link with which they choose a password. Raises Refusal."""
    account = register.draft(username, new_secret(), is_administrator=is_administrator)
    account.may_teach = may_teach
    if name.strip():
        account.person.name = profile.checked_name(name)
    with database.write() as session:
        register.add(session, account)
        return directory.get(session, account.person_id), new_password.issue_link(session, username)


def change(
    session: Session, person_id: int, *, is_administrator: bool | None, may_teach: bool | None
) -> Person:
    """None leaves a right as it is. Raises Refusal."""
    account = account_of(session, person_id)
    if is_administrator is False:
        keep_an_administrator(session, person_id)
    if is_administrator is not None:
        account.is_administrator = is_administrator
    if may_teach is not None:
        account.may_teach = may_teach
    return directory.get(session, person_id)


def account_of(session: Session, person_id: int) -> Account:
    account = directory.get(session, person_id).account
    if account is None:
        raise Refusal(409, "no-account", N_("This person has no account."))
    return account


def keep_an_administrator(session: Session, leaving_id: int) -> None:
    everyone = select(Account.person_id).where(Account.is_administrator)
    locked = session.scalars(everyone.order_by(Account.person_id).with_for_update())
    if list(locked) == [leaving_id]:
        message = N_("The site would have no administrator. Make someone else one first.")
        raise Refusal(409, "last-administrator", message)
