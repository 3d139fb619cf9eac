"""Looking through the accounts, a page at a time."""

from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from app.models.people import Account, Person
from app.search import fold

PAGE_SIZE = 50


def listing(session: Session, words: str, after: str) -> tuple[list[Account], str | None]:
    """Accounts in order of username, and the `after` of the next page if there is one."""
    if not after.isprintable():  # Not every string can be sent to the database.
        return [], None
    # Names are matched here, since SQLite cannot fold Turkish letters.
    names = select(Account.person_id, Account.username, Person.name).join(Person)
    names = names.where(Account.folded_username > after).order_by(Account.folded_username)
    sought = fold(words).split()
    rows = ((id, fold(f"{username} {name}")) for id, username, name in session.execute(names).all())
    ids = islice((id for id, text in rows if all(word in text for word in sought)), PAGE_SIZE + 1)
    query = select(Account).options(joinedload(Account.person)).order_by(Account.folded_username)
    accounts = list(session.scalars(query.where(Account.person_id.in_(list(ids)))))
    more = len(accounts) > PAGE_SIZE
    return accounts[:PAGE_SIZE], accounts[PAGE_SIZE - 1].folded_username if more else None
