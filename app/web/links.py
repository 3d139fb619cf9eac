"""Addresses that people pass on to one another."""

from fastapi import Request, Response
from pydantic import BaseModel, Field

from app.core import spreadsheets
from app.core.errors import N_
from app.models.courses import Member
from app.web.language import translations
from grader.text import Language

_HEADINGS = (N_("Name"), N_("Student id"), N_("Login"), N_("E-mail"), N_("Invitation link"))


class Link(BaseModel):
    link: str = Field(description="It works once, and cannot be shown again.")


def absolute(request: Request, path: str) -> str:
    site = request.app.state.service.settings.public_url or str(request.base_url)
    return site.rstrip("/") + path


def invitations_file(
    request: Request, issued: list[tuple[Member, str]], language: Language
) -> Response:
    """For a mail merge in the reader's Excel, which needs the byte-order mark."""
    site = absolute(request, "")
    rows = [[translations(language).gettext(heading) for heading in _HEADINGS]]
    rows += [[m.name, m.student_id, m.login, m.email, site + path] for m, path in issued]
    english = spreadsheets.Dialect(",", ".", "utf-8-sig")
    content = spreadsheets.csv_bytes(
        rows, spreadsheets.TURKISH_EXCEL if language == "tr" else english
    )
    headers = {"Content-Disposition": 'attachment; filename="invitations.csv"'}
    return Response(content, media_type=spreadsheets.CSV_TYPE, headers=headers)
