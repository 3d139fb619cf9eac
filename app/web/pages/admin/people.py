"""The accounts, and reset links for them."""

from fastapi import APIRouter, Depends, Response

from app.accounts import directory, new_password
from app.models.base import now
from app.web.access import administrator
from app.web.dependencies import TheService
from app.web.pages.page import ThisPage
from app.web.pages.sign_in import Field

router = APIRouter(dependencies=[Depends(administrator)])


@router.get("/admin/people")
def list_people(service: TheService, page: ThisPage, q: str = "", after: str = "") -> Response:
    with service.database.read() as session:
        accounts, next = directory.listing(session, q, after)
    return page.render("admin/people.html", accounts=accounts, next=next, q=q)


@router.post("/admin/people")
def issue_reset_link(service: TheService, page: ThisPage, username: Field = "") -> Response:
    """Answers with the link itself, since only its digest is kept."""
    path = service.database.write_racing(lambda session: new_password.issue_link(session, username))
    link = str(page.request.base_url).rstrip("/") + path
    expiry = now() + new_password.LINK_LIFETIME
    return page.render("admin/reset_link.html", username=username, link=link, expiry=expiry)
