"""Everyone on the site, their personal data, and API tokens."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from app import personal_data, tokens
from app.accounts import directory, new_password, passwords, rights
from app.models.people import Person
from app.web.access import RowId, administrator
from app.web.api.conventions import Limit, Listing
from app.web.api.id_pages import IdCursor, page_of
from app.web.dependencies import TheService
from app.web.links import Link, absolute

router = APIRouter(tags=["administration"], dependencies=[Depends(administrator)])


class NewPerson(BaseModel):
    username: str = Field(min_length=1, max_length=100, examples=["ayse"])
    name: str = Field("", max_length=100, examples=["Ayşe Işık"])
    is_administrator: bool = False
    may_teach: bool = False


class RightsChange(BaseModel):
    is_administrator: bool | None = None
    may_teach: bool | None = None


class PersonDetail(BaseModel):
    id: int
    name: str
    username: str | None = Field(description="Null for someone with no account.")
    learner: str | None = Field(description="The id by which the token `token_id` knows them.")
    token_id: int | None
    is_administrator: bool
    may_teach: bool
    created_at: datetime


class CreatedPerson(PersonDetail):
    link: str = Field(description="With it they choose a password, once, within 24 hours.")


class NewToken(BaseModel):
    name: str = Field(min_length=1, max_length=100, examples=["moodle"])


class TokenDetail(BaseModel):
    id: int
    name: str
    created_at: datetime


class CreatedToken(TokenDetail):
    token: str = Field(description="It cannot be shown again.")


@router.get("/people")
def list_people(
    service: TheService,
    q: Annotated[str, Query(max_length=200, description="Words of a name, id or address.")] = "",
    cursor: IdCursor = "",
    limit: Limit = 50,
) -> Listing[PersonDetail]:
    """Everyone, with an account or without, oldest first."""
    with service.database.read() as session:
        return page_of(
            lambda size: directory.listing(session, q, int(cursor or 0), size),
            limit,
            lambda person: person.id,
            _detail,
        )


@router.post("/people", status_code=201)
async def create_person(service: TheService, request: Request, body: NewPerson) -> CreatedPerson:
    """Makes an account, whose holder chooses the password."""
    person, path = await passwords.in_turn(
        lambda: rights.create(service.database, **body.model_dump())
    )
    return CreatedPerson(**dict(_detail(person)), link=absolute(request, path))


@router.get("/people/{person_id}")
def get_person(service: TheService, person_id: RowId) -> PersonDetail:
    """One person and their rights."""
    with service.database.read() as session:
        return _detail(directory.get(session, person_id))


@router.patch("/people/{person_id}")
def change_rights(service: TheService, person_id: RowId, body: RightsChange) -> PersonDetail:
    """What is left out stays. The last administrator stays one."""
    with service.database.write() as session:
        return _detail(rights.change(session, person_id, **body.model_dump()))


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
    service.database.write_racing(lambda session: personal_data.erase(session, person_id))


@router.get("/tokens")
def list_tokens(
    service: TheService, cursor: IdCursor = "", limit: Limit = 50
) -> Listing[TokenDetail]:
    """Those that are not revoked, oldest first."""
    with service.database.read() as session:
        active = [token for token in tokens.active(session) if token.id > int(cursor or 0)]
    return page_of(
        lambda size: active[:size],
        limit,
        lambda token: token.id,
        lambda token: TokenDetail.model_validate(token, from_attributes=True),
    )


@router.post("/tokens", status_code=201)
def create_token(service: TheService, body: NewToken) -> CreatedToken:
    """Every token has an administrator's rights."""
    with service.database.write() as session:
        secret = tokens.create(session, body.name)
        token = tokens.find(session, secret)
    assert token
    return CreatedToken(id=token.id, name=token.name, created_at=token.created_at, token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(service: TheService, token_id: RowId) -> None:
    """It stops working at once. Its learners and their work stay."""
    with service.database.write() as session:
        tokens.revoke(session, token_id)


def _detail(person: Person) -> PersonDetail:
    account = person.account
    return PersonDetail(
        id=person.id,
        name=person.name,
        username=account.username if account else None,
        learner=person.external_id,
        token_id=person.token_id,
        is_administrator=bool(account and account.is_administrator),
        may_teach=bool(account and account.may_teach),
        created_at=person.created_at,
    )
