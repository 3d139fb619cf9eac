"""API tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response

from app.accounts import tokens
from app.accounts.scopes import ALL
from app.core.access import MAX_ID
from app.core.errors import Refusal
from app.courses import finding
from app.jobs import Service
from app.web.access import RowId, administrator
from app.web.dependencies import TheService
from app.web.pages.fields import Field
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(dependencies=[Depends(administrator)])

Days = Annotated[int | None, Form(ge=1, le=tokens.MAX_DAYS)]


@router.get("/admin/tokens")
def show_tokens(service: TheService, page: ThisPage) -> Response:
    return _tokens(service, page)


@router.post("/admin/tokens")
def add_token(
    service: TheService,
    page: ThisPage,
    name: Field = "",
    scopes: Annotated[list[str], Form()] = [],  # noqa: B006 - FastAPI copies it.
    course_id: Annotated[int | None, Form(ge=1, le=MAX_ID)] = None,
    days: Days = None,
) -> Response:
    """Answers with the token itself, since only its digest is kept."""
    try:
        with service.database.write() as session:
            secret = tokens.create(session, name, scopes, course_id, tokens.after_days(days))
    except Refusal as refusal:
        typed = {"name": name, "scopes": scopes, "course_id": course_id, "days": days}
        return _tokens(service, page, refusal, typed=typed)
    return _tokens(service, page, secret=secret)


@router.post("/admin/tokens/{token_id}/rotate")
def rotate(service: TheService, page: ThisPage, token_id: RowId, days: Days = None) -> Response:
    try:
        with service.database.write() as session:
            secret = tokens.rotate(session, token_id, tokens.after_days(days))
    except Refusal as refusal:
        return _tokens(service, page, refusal)
    return _tokens(service, page, secret=secret)


@router.post("/admin/tokens/{token_id}/revoke")
def revoke(service: TheService, token_id: RowId) -> Response:
    with service.database.write() as session:
        tokens.revoke(session, token_id)
    return redirect("/admin/tokens")


def _tokens(
    service: Service,
    page: Page,
    refusal: Refusal | None = None,
    secret: str = "",
    typed: dict[str, Any] | None = None,
) -> Response:
    with service.database.read() as session:
        active = tokens.active(session)
        courses = finding.titles(session)
    return page.render(
        "accounts/tokens.html",
        refusal,
        tokens=[(token, tokens.has_expired(token)) for token in active],
        secret=secret,
        scopes=ALL,
        courses=courses,
        max_days=tokens.MAX_DAYS,
        typed=typed or {"name": "", "scopes": [], "course_id": None, "days": None},
    )
