"""Connecting an LMS: registrations, our keys, and the launches that were refused."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from app.core.errors import Refusal
from app.jobs import Service
from app.lti import refusals, registrations, self_registration
from app.lti.registrations import Details
from app.lti_services import keys
from app.web.access import RowId, administrator
from app.web.dependencies import TheService
from app.web.links import absolute
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(prefix="/admin/lms", dependencies=[Depends(administrator)])

Typed = Annotated[Details, Form()]


@router.get("")
def show_lms(service: TheService, page: ThisPage) -> Response:
    return _overview(service, page)


@router.post("/invitations")
def invite_lms(service: TheService, page: ThisPage) -> Response:
    with service.database.write() as session:
        path = self_registration.invite(session)
    return _overview(service, page, invitation=absolute(page.request, path))


@router.post("/keys")
def rotate_keys(service: TheService, page: ThisPage) -> Response:
    try:
        service.database.write_retrying(keys.rotate)
    except Refusal as refusal:
        return _overview(service, page, refusal)
    return redirect("/admin/lms#keys")


@router.get("/new")
def show_new_registration(page: ThisPage) -> Response:
    return _form(page, Details())


@router.post("/new")
def add_registration(service: TheService, page: ThisPage, details: Typed) -> Response:
    return _save(service, page, details)


@router.get("/{registration_id}")
def show_registration(service: TheService, page: ThisPage, registration_id: RowId) -> Response:
    with service.database.read() as session:
        details = registrations.details_of(session, registrations.get(session, registration_id))
    return _form(page, details)


@router.post("/{registration_id}")
def change_registration(
    service: TheService, page: ThisPage, registration_id: RowId, details: Typed
) -> Response:
    return _save(service, page, details, registration_id)


def _save(service: Service, page: Page, details: Details, id: int | None = None) -> Response:
    try:
        service.database.write_retrying(
            lambda session: registrations.save(session, service.settings, details, id)
        )
    except Refusal as refusal:
        return _form(page, details, refusal)
    return redirect("/admin/lms")


def _form(page: Page, details: Details, refusal: Refusal | None = None) -> Response:
    site = absolute(page.request, "")
    return page.render("lti/registration.html", refusal, details=details, site=site)


def _overview(
    service: Service, page: Page, refusal: Refusal | None = None, invitation: str = ""
) -> Response:
    with service.database.write() as session:
        published = keys.published(session)
        platforms, refused = registrations.listing(session), refusals.recent(session)
    return page.render(
        "lti/registrations.html",
        refusal,
        invitation=invitation,
        site=absolute(page.request, ""),
        platforms=platforms,
        refused=refused,
        published=published,
        signing=keys.signing(published),
    )
