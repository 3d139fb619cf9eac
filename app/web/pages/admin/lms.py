"""Connecting an LMS: registrations, our keys, and the launches that were refused."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response
from sqlalchemy.orm import Session

from app.core import stale
from app.core.errors import Refusal
from app.jobs import Service
from app.lti import disconnecting, refusals, registrations, self_registration
from app.lti.registrations import Details
from app.lti_services import keys
from app.web.access import RowId, administrator
from app.web.dependencies import TheService
from app.web.links import absolute
from app.web.pages.consent import AskFirst
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(prefix="/admin/lms", dependencies=[Depends(administrator)])


class Shown(Details):
    seen: str = ""


Typed = Annotated[Shown, Form()]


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
    return _form(page, Shown())


@router.post("/new")
def add_registration(service: TheService, page: ThisPage, details: Typed) -> Response:
    try:
        service.database.write_retrying(
            lambda session: registrations.save(session, service.settings, details)
        )
    except Refusal as refusal:
        return _form(page, details, refusal)
    return redirect("/admin/lms")


@router.get("/{registration_id}")
def show_registration(service: TheService, page: ThisPage, registration_id: RowId) -> Response:
    with service.database.read() as session:
        details = registrations.details_of(session, registrations.get(session, registration_id))
    values = details.model_dump()
    return _form(page, Shown(**values, seen=stale.stamps(values)), id=registration_id)


@router.post("/{registration_id}")
def change_registration(
    service: TheService, page: ThisPage, registration_id: RowId, details: Typed, consent: AskFirst
) -> Response:
    def save(session: Session) -> None:
        # Launches add deployments and sites by themselves, so this form goes stale unaided.
        registration = registrations.get(session, registration_id, lock=True)
        current = registrations.details_of(session, registration).model_dump()
        typed = details.model_dump(exclude={"seen"})
        kept = Details(**stale.agreed(details.seen, typed, current, consent))
        registrations.save(session, service.settings, kept, registration_id)

    try:
        service.database.write_retrying(save)
    except Refusal as refusal:
        # What was typed for one that has been deleted can be saved as a new one.
        return _form(page, details, refusal, None if refusal.status == 404 else registration_id)
    return redirect("/admin/lms")


@router.post("/{registration_id}/delete")
def delete_registration(
    service: TheService, page: ThisPage, registration_id: RowId, consent: AskFirst
) -> Response:
    try:
        service.database.write_retrying(
            lambda session: disconnecting.remove(session, registration_id, consent)
        )
    except Refusal as refusal:
        return _overview(service, page, refusal)
    return redirect("/admin/lms")


def _form(
    page: Page, details: Shown, refusal: Refusal | None = None, id: int | None = None
) -> Response:
    site = absolute(page.request, "")
    return page.render("lti/registration.html", refusal, details=details, site=site, id=id)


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
