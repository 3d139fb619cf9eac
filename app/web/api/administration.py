"""Everyone on the site, and their personal data."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from app.accounts import directory, new_password, passwords, rights, tokens
from app.models.people import Person
from app.models.tokens import ApiToken
from app.operations import personal_data
from app.web.access import RowId, administrator
from app.web.api.conventions import (
    LIMIT,
    Caller,
    IdFilter,
    Limit,
    Listing,
    NameFilter,
    Search,
    YourLearnerId,
    learner_filter,
)
from app.web.api.examples import RequestBody, Shape
from app.web.api.id_pages import IdCursor, page_of
from app.web.api.retries import Once
from app.web.dependencies import TheService
from app.web.links import Link, absolute

router = APIRouter(tags=["administration"], dependencies=[Depends(administrator)])


class NewPerson(RequestBody):
    username: str = Field(min_length=1, max_length=100, examples=["ayse"])
    name: str = Field("", max_length=100, examples=["Ayşe Işık"])
    is_administrator: bool = False
    may_teach: bool = False


class RightsChange(RequestBody):
    is_administrator: bool | None = None
    may_teach: bool | None = None


class PersonDetail(Shape):
    id: int
    name: str
    username: str | None = Field(description="Null for someone with no account.")
    learner: YourLearnerId
    token_id: int | None = Field(description="The token that has an id for them.")
    is_administrator: bool
    may_teach: bool
    created_at: datetime


class CreatedPerson(PersonDetail):
    link: str | None = Field(description="Sets the password, once, in 24 hours. Null on a repeat.")


@router.get("/people")
def list_people(
    service: TheService,
    caller: Caller,
    q: Search = "",
    learner: NameFilter = "",
    course_id: IdFilter = None,
    has_account: bool | None = None,
    cursor: IdCursor = "",
    limit: Limit = LIMIT,
) -> Listing[PersonDetail]:
    """Everyone, with an account or without, oldest first. `learner` is your own id for one."""
    wanted = directory.Wanted(q, learner_filter(caller, learner), course_id, has_account)
    with service.database.read() as session:
        return page_of(
            lambda size: directory.matching(session, wanted, int(cursor or 0), size),
            limit,
            lambda person: person.id,
            lambda person: _detail(person, caller),
        )


@router.post("/people", status_code=201)
async def create_person(
    service: TheService, caller: Caller, once: Once, request: Request, body: NewPerson
) -> CreatedPerson:
    """Makes an account, whose holder chooses the password."""

    def create() -> CreatedPerson:
        with service.database.read() as session:
            if id := once.earlier(session, body):
                person = directory.get(session, int(id))
                return CreatedPerson(**dict(_detail(person, caller)), link=None)
        # The idempotency key is stored only after the account, so two racing requests can both
        # get here. A username is unique, so only one of them makes an account.
        person, path = rights.create(service.database, **body.model_dump())
        service.database.write_retrying(lambda session: once(session, body, lambda: person.id))
        return CreatedPerson(**dict(_detail(person, caller)), link=absolute(request, path))

    return await passwords.in_turn(create)


@router.get("/people/{person_id}")
def get_person(service: TheService, caller: Caller, person_id: RowId) -> PersonDetail:
    """One person and their rights."""
    with service.database.read() as session:
        return _detail(directory.get(session, person_id), caller)


@router.patch("/people/{person_id}")
def change_rights(
    service: TheService, caller: Caller, person_id: RowId, body: RightsChange
) -> PersonDetail:
    """What is left out stays. The last administrator stays one."""
    with service.database.write() as session:
        return _detail(rights.change(session, person_id, **body.model_dump()), caller)


@router.post("/people/{person_id}/reset-link")
def reset_person(service: TheService, request: Request, person_id: RowId) -> Link:
    """A link with which they choose a new password, within 24 hours."""
    with service.database.write() as session:
        path = new_password.issue_link(session, rights.account_of(session, person_id).username)
    return Link(link=absolute(request, path))


@router.get("/people/{person_id}/data")
def export_person(service: TheService, person_id: RowId) -> dict[str, list[dict[str, Any]]]:
    """All that is stored about a person, by table, without password hashes or link digests."""
    with service.database.read() as session:
        return personal_data.export(session, person_id)


@router.delete("/people/{person_id}", status_code=204)
def erase_person(service: TheService, person_id: RowId) -> None:
    """Erases a person with their account, work and grades. It cannot be undone."""
    service.database.write_retrying(lambda session: personal_data.erase(session, person_id))


def _detail(person: Person, caller: ApiToken) -> PersonDetail:
    account = person.account
    return PersonDetail(
        id=person.id,
        name=person.name,
        username=account.username if account else None,
        learner=tokens.learner_id(caller, person),
        token_id=person.token_id,
        is_administrator=bool(account and account.is_administrator),
        may_teach=bool(account and account.may_teach),
        created_at=person.created_at,
    )
