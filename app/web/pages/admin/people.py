"""Everyone on the site: their accounts, rights and personal data."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from app.accounts import directory, new_password, passwords, rights
from app.core import stale
from app.core.access import MAX_ID
from app.core.errors import N_, Refusal
from app.jobs import Service
from app.lti_services import erasures
from app.models.base import now
from app.models.people import Account
from app.operations import personal_data
from app.web.access import RowId, administrator
from app.web.dependencies import TheService
from app.web.links import absolute
from app.web.pages.courses import ROLES
from app.web.pages.fields import Field
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(dependencies=[Depends(administrator)])

Tick = Annotated[bool, Form()]


@router.get("/admin/people")
def show_people(
    service: TheService,
    page: ThisPage,
    q: str = "",
    after: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    erased: bool = False,
) -> Response:
    size = directory.PAGE_SIZE
    with service.database.read() as session:
        people = directory.listing(session, q, after, size + 1)
    next = people[size - 1].id if len(people) > size else None
    return page.render("accounts/people.html", people=people[:size], next=next, q=q, erased=erased)


@router.post("/admin/people")
def issue_reset_link(service: TheService, page: ThisPage, username: Field = "") -> Response:
    path = service.database.write_retrying(
        lambda session: new_password.issue_link(session, username)
    )
    return _link(page, username, path)


@router.get("/admin/people/new")
def show_new_account(page: ThisPage) -> Response:
    return page.render("accounts/new_account.html", username="", name="", rights={})


@router.post("/admin/people/new")
async def add_account(
    service: TheService,
    page: ThisPage,
    username: Field = "",
    name: Field = "",
    is_administrator: Tick = False,
    may_teach: Tick = False,
) -> Response:
    given = {"is_administrator": is_administrator, "may_teach": may_teach}
    try:
        _, path = await passwords.in_turn(
            lambda: rights.create(service.database, username, name, **given)
        )
    except Refusal as refusal:
        typed = {"username": username, "name": name, "rights": given}
        return await run_in_threadpool(page.render, "accounts/new_account.html", refusal, **typed)
    return _link(page, username, path)


@router.get("/admin/people/{person_id}")
def show_person(
    service: TheService, page: ThisPage, person_id: RowId, saved: bool = False
) -> Response:
    return _person(service, page, person_id, saved=saved)


@router.post("/admin/people/{person_id}")
def save_rights(
    service: TheService,
    page: ThisPage,
    person_id: RowId,
    is_administrator: Tick = False,
    may_teach: Tick = False,
    seen: Field = "",
) -> Response:
    ticked = {"is_administrator": is_administrator, "may_teach": may_teach}
    try:
        with service.database.write() as session:
            account = rights.account_of(session, person_id)
            kept, _ = stale.merge(seen, ticked, _rights(account))  # Two states cannot clash.
            rights.change(session, person_id, **kept)
    except Refusal as refusal:
        return _person(service, page, person_id, refusal)
    stepped_down = page.person and page.person.id == person_id and not is_administrator
    return redirect("/" if stepped_down else f"/admin/people/{person_id}?saved=1")


@router.get("/admin/people/{person_id}/data")
def download_personal_data(service: TheService, person_id: RowId) -> Response:
    with service.database.read() as session:
        data = personal_data.export(session, person_id)
    disposition = f'attachment; filename="person-{person_id}.json"'
    return JSONResponse(data, headers={"Content-Disposition": disposition})


@router.post("/admin/people/{person_id}/erase")
def erase(service: TheService, page: ThisPage, person_id: RowId, sure: Tick = False) -> Response:
    try:
        if not sure:
            raise Refusal(422, "not-confirmed", N_("Tick the box to confirm."))
        service.database.write_retrying(lambda session: personal_data.erase(session, person_id))
    except Refusal as refusal:
        return _person(service, page, person_id, refusal)
    return redirect("/admin/people?erased=1")


def _rights(account: Account) -> dict[str, bool]:
    return {"is_administrator": account.is_administrator, "may_teach": account.may_teach}


def _link(page: Page, username: str, path: str) -> Response:
    """Answers with the link itself, since only its digest is kept."""
    link, expiry = absolute(page.request, path), now() + new_password.LINK_LIFETIME
    return page.render("accounts/reset_link.html", username=username, link=link, expiry=expiry)


def _person(
    service: Service,
    page: Page,
    person_id: int,
    refusal: Refusal | None = None,
    saved: bool = False,
) -> Response:
    with service.database.read() as session:
        person, seats = directory.get(session, person_id), directory.seats(session, person_id)
        lms = erasures.platform_of(session, person_id)
    return page.render(
        "accounts/person.html",
        refusal,
        person=person,
        seats=seats,
        roles=ROLES,
        saved=saved,
        lms=lms,
        seen=person.account and stale.stamps(_rights(person.account)),
    )
