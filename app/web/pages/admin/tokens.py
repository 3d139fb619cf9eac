"""API tokens."""

from fastapi import APIRouter, Depends, Response

from app import tokens
from app.errors import Refusal
from app.service import Service
from app.web.access import RowId, administrator
from app.web.dependencies import TheService
from app.web.pages.page import Page, ThisPage
from app.web.pages.sign_in import Field
from app.web.security import redirect

router = APIRouter(dependencies=[Depends(administrator)])


@router.get("/admin/tokens")
def show_tokens(service: TheService, page: ThisPage) -> Response:
    return _tokens(service, page)


@router.post("/admin/tokens")
def add_token(service: TheService, page: ThisPage, name: Field = "") -> Response:
    """Answers with the token itself, since only its digest is kept."""
    try:
        with service.database.write() as session:
            secret = tokens.create(session, name)
    except Refusal as refusal:
        return _tokens(service, page, refusal)
    return _tokens(service, page, secret=secret)


@router.post("/admin/tokens/{token_id}/revoke")
def revoke(service: TheService, token_id: RowId) -> Response:
    with service.database.write() as session:
        tokens.revoke(session, token_id)
    return redirect("/admin/tokens")


def _tokens(
    service: Service, page: Page, refusal: Refusal | None = None, secret: str = ""
) -> Response:
    with service.database.read() as session:
        active = tokens.active(session)
    return page.render("admin/tokens.html", refusal, tokens=active, secret=secret)
