"""Creating accounts, and finding them by username."""

import re

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.accounts import passwords
from app.core.errors import N_, Refusal
from app.core.text import fold_name
from app.models.people import Account, Person

_USERNAME = re.compile(r"[\w.@+-]{1,100}")


def draft(username: str, password: str, *, is_administrator: bool = False) -> Account:
    """An account to `add`. Hashing is slow, so call this outside a transaction."""
    if not _USERNAME.fullmatch(fold_name(username)):
        message = N_("A username has 1 to 100 letters, digits or the signs . _ - + @")
        raise Refusal(422, "bad-username", message)
    return Account(
        person=Person(name=username.strip()),
        username=username.strip(),
        folded_username=fold_name(username),
        password_hash=passwords.hash_new(password),
        is_administrator=is_administrator,
    )


def add(session: Session, account: Account) -> None:
    taken = Refusal(409, "username-taken", N_("That username is taken."))
    if find(session, account.username):
        raise taken
    session.add(account)
    try:
        session.flush()
    except IntegrityError as error:  # Another process took it just now.
        raise taken from error


def find(session: Session, username: str) -> Account | None:
    folded = fold_name(username)
    if not _USERNAME.fullmatch(folded):
        return None
    return session.scalar(select(Account).filter_by(folded_username=folded))
