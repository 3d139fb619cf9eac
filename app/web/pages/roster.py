"""Importing a class list: choose the file, correct the preview, import."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from app.core.access import InCourse
from app.core.errors import N_, Refusal
from app.jobs import Service
from app.roster import enrolment, entries, sheet, uploads
from app.roster.entries import Roster
from app.roster.layout import Meaning
from app.web.access import AsInstructor
from app.web.dependencies import TheService
from app.web.pages.fields import Field
from app.web.pages.page import Page, ThisPage

router = APIRouter(prefix="/courses/{course_id}/people/roster")

MEANINGS: dict[Meaning, str] = {
    "ignore": N_("Not imported"),
    "name": N_("Full name"),
    "first_name": N_("First name"),
    "last_name": N_("Last name"),
    "student_id": N_("Student id"),
    "login": N_("Login"),
    "email": N_("E-mail"),
    "canvas_id": N_("Canvas id"),
    "section": N_("Section"),
}
_FORM_BYTES = 2**16

Line = Annotated[int | None, Form(ge=0, le=sheet.MAX_ROWS)]


@router.get("")
def choose_roster(page: ThisPage, inside: AsInstructor) -> Response:
    return page.render("roster/upload.html", inside=inside)


@router.post("", max_body_size=sheet.MAX_BYTES + _FORM_BYTES)
def upload_roster(
    service: TheService, page: ThisPage, inside: AsInstructor, file: UploadFile
) -> Response:
    content = file.file.read()
    try:
        roster = entries.read(content)
    except Refusal as refusal:
        return page.render("roster/upload.html", refusal, inside=inside)
    with service.database.write() as session:
        upload = uploads.keep(session, inside.course.id, content)
    return _preview(service, page, inside, upload, roster)


@router.post("/import")
def preview_or_import_roster(
    service: TheService,
    page: ThisPage,
    inside: AsInstructor,
    upload: Field = "",
    header_line: Line = None,
    columns: Annotated[list[Meaning], Form()] = [],  # noqa: B006 - FastAPI copies it.
    previewed: Field = "",
) -> Response:
    """`previewed` comes with the import button. A layout that differs from it is shown first."""
    try:
        with service.database.read() as session:
            content = uploads.content_of(session, inside.course.id, upload)
    except Refusal as refusal:
        return page.render("roster/upload.html", refusal, inside=inside)
    try:
        roster = entries.read(content, header_line, columns)
        if previewed != _signature(roster):
            return _preview(service, page, inside, upload, roster)
        with service.database.write() as session:
            enrolment.apply(session, inside, roster)
            uploads.discard(session, upload)
    except Refusal as refusal:
        return _preview(service, page, inside, upload, entries.read(content, header_line), refusal)
    return page.render("roster/done.html", inside=inside, roster=roster)


def _signature(roster: Roster) -> str:
    return " ".join([str(roster.layout.header_line), *roster.layout.columns])


def _preview(
    service: Service,
    page: Page,
    inside: InCourse,
    upload: str,
    roster: Roster,
    refusal: Refusal | None = None,
) -> Response:
    with service.database.read() as session:
        enrolment.preview(session, inside, roster)
    form = {"upload": upload, "signature": _signature(roster), "meanings": MEANINGS}
    return page.render("roster/preview.html", refusal, inside=inside, roster=roster, **form)
