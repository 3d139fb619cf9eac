"""The page of a reset link, on which its holder chooses a password."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from app.accounts import new_password, passwords
from app.core.errors import Refusal
from app.models.people import Account
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.fields import Field, Secret
from app.web.pages.page import Page, ThisPage
from app.web.pages.reader import signed_in
from app.web.security import redirect

router = APIRouter(dependencies=[Public])


def _holder(service: TheService, page: ThisPage, secret: Secret = "") -> Account:
    return new_password.account_of_link(service.database, page.network, secret)


Holder = Annotated[Account, Depends(_holder)]


@router.get("/reset")
def show_reset(page: ThisPage, account: Holder) -> Response:
    return _form(page, account)


@router.post("/reset")
async def reset(
    service: TheService, page: ThisPage, account: Holder, secret: Secret = "", password: Field = ""
) -> Response:
    try:
        sign_in = await passwords.in_turn(
            lambda: new_password.redeem_link(service.database, account, secret, password)
        )
    except Refusal as refusal:
        return _form(page, account, refusal)
    return signed_in(page.request, redirect("/"), sign_in)


def _form(page: Page, account: Account, refusal: Refusal | None = None) -> Response:
    return page.render(
        "accounts/reset.html", refusal, username=account.username, min_length=passwords.MIN_LENGTH
    )
