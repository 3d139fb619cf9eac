"""The first run: the one-time link's page creates the administrator."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response

from app.accounts import passwords, setup
from app.core.errors import Refusal
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.page import ThisPage
from app.web.pages.reader import signed_in
from app.web.security import redirect

router = APIRouter(dependencies=[Public])


def _valid_secret(service: TheService, secret: Annotated[str, Query(alias="t")] = "") -> str:
    with service.database.read() as session:
        setup.check(session, secret)
    return secret


@router.get("/setup", dependencies=[Depends(_valid_secret)])
def show_setup(page: ThisPage) -> Response:
    return page.render(
        "accounts/setup.html", username="", sign_up=False, min_length=passwords.MIN_LENGTH
    )


@router.post("/setup")
async def create_administrator(
    service: TheService,
    page: ThisPage,
    link_secret: Annotated[str, Depends(_valid_secret)],
    username: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    sign_up: Annotated[bool, Form()] = False,
) -> Response:
    try:
        secret = await passwords.in_turn(
            lambda: setup.redeem(service.database, link_secret, username, password, sign_up)
        )
    except Refusal as refusal:
        return page.render(
            "accounts/setup.html",
            refusal,
            username=username,
            sign_up=sign_up,
            min_length=passwords.MIN_LENGTH,
        )
    return signed_in(page.request, redirect("/"), secret)
