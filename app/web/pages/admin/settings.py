"""The site's settings."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from app.accounts import sign_up
from app.web.access import administrator
from app.web.dependencies import TheService
from app.web.pages.page import ThisPage
from app.web.security import redirect

router = APIRouter(dependencies=[Depends(administrator)])


@router.get("/admin")
def show_settings(service: TheService, page: ThisPage, saved: str = "") -> Response:
    with service.database.read() as session:
        is_open = sign_up.is_open(session)
    return page.render("admin/settings.html", sign_up=is_open, saved=saved)


@router.post("/admin")
def save_settings(
    service: TheService, is_open: Annotated[bool, Form(alias="sign_up")] = False
) -> Response:
    service.database.write_retrying(lambda session: sign_up.set_open(session, is_open))
    return redirect("/admin?saved=settings")
