"""Looking through everyone on the site, with an account or without."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from app.accounts.tokens import LearnerName
from app.core.errors import N_, Refusal
from app.core.search import fold
from app.models.courses import Course, Member
from app.models.people import Account, Person

PAGE_SIZE = 50
SEARCH_BATCH = 1000


@dataclass(frozen=True)
class Wanted:
    """What is left empty lets everyone through."""

    words: str = ""
    learner: LearnerName | None = None
    course_id: int | None = None
    has_account: bool | None = None


def get(session: Session, person_id: int) -> Person:
    query = select(Person).options(joinedload(Person.account))
    person = session.scalar(query.where(Person.id == person_id))
    if person is None:
        raise Refusal(404, "no-such-person", N_("There is no such person."))
    return person


def listing(session: Session, words: str, after_id: int, size: int) -> list[Person]:
    """Oldest first. Words are also sought in what each of a person's courses calls them."""
    texts = (Person.name, Person.external_id, Account.username)
    query = select(Person.id, *texts, Member.name, Member.student_id, Member.login, Member.email)
    query = query.select_from(Person).outerjoin(Account)
    query = query.outerjoin(Member, Member.person_id == Person.id).where(Person.id > after_id)
    sought, ids = fold(words).split(), set[int]()
    # Matched here, since SQLite cannot fold Turkish letters.
    for id, *parts in session.execute(query.order_by(Person.id)).all():
        text = fold(" ".join(filter(None, parts)))
        if all(word in text for word in sought):
            ids.add(id)
        if len(ids) == size:
            break
    return _load(session, ids)


def matching(session: Session, wanted: Wanted, after_id: int, size: int) -> list[Person]:
    """Oldest first. With words, it may give more than `size`."""
    query = select(Person.id).where(Person.id > after_id).order_by(Person.id)
    if wanted.learner:
        query = query.where(wanted.learner.as_condition())
    if wanted.course_id:
        seated = select(Member.person_id).filter_by(course_id=wanted.course_id)
        query = query.where(Person.id.in_(seated))
    if wanted.has_account is not None:
        query = query.where(Person.account.has() if wanted.has_account else ~Person.account.has())
    if not wanted.words:
        return _load(session, session.scalars(query.limit(size)).all())
    ids, found = set(session.scalars(query)), list[Person]()
    while len(found) < size and (batch := listing(session, wanted.words, after_id, SEARCH_BATCH)):
        found += [person for person in batch if person.id in ids]
        after_id = batch[-1].id
    return found


def seats(session: Session, person_id: int) -> list[tuple[Course, Member]]:
    query = select(Course, Member).join(Member).where(Member.person_id == person_id)
    return [(course, seat) for course, seat in session.execute(query.order_by(Course.id))]


def _load(session: Session, ids: Iterable[int]) -> list[Person]:
    people = select(Person).options(joinedload(Person.account)).order_by(Person.id)
    return list(session.scalars(people.where(Person.id.in_(ids))))
