"""Creating accounts, and finding them by username."""

import re
import unicodedata

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.accounts import passwords
from app.errors import N_, Refusal
from app.models.people import Account, Person

_USERNAME = re.compile(r"[\w.@+-]{1,100}")
_ONE_I = str.maketrans("Iİı", "iii")


def fold(username: str) -> str:
    """Ignores case in both languages: "I" is the capital of "i" in one and of "ı" in the other."""
    return unicodedata.normalize("NFKC", username.strip()).translate(_ONE_I).casefold()


def draft(username: str, password: str, *, is_administrator: bool = False) -> Account:
    """An account to `add`. Hashing is slow, so call this outside a transaction."""
    if not _USERNAME.fullmatch(fold(username)):
        message = N_("A username has 1 to 100 letters, digits or the signs . _ - + @")
        raise Refusal(422, "bad-username", message)
    return Account(
        person=Person(name=username.strip()),
        username=username.strip(),
        folded_username=fold(username),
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
    folded = fold(username)
    if not _USERNAME.fullmatch(folded):
        return None
    return session.scalar(select(Account).filter_by(folded_username=folded))
