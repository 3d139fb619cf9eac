"""Signing up, where an administrator has opened it."""

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from app.accounts import passwords, sign_up
from app.core.errors import Refusal
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.fields import Field
from app.web.pages.page import Page, ThisPage
from app.web.pages.reader import signed_in
from app.web.security import redirect

router = APIRouter(dependencies=[Public])


@router.get("/sign-up")
def show_sign_up(service: TheService, page: ThisPage, next: str = "/") -> Response:
    if page.person:
        return redirect(next)
    with service.database.read() as session:
        sign_up.check_open(session)
    return _form(page, next)


@router.post("/sign-up")
async def join(
    service: TheService,
    page: ThisPage,
    username: Field = "",
    password: Field = "",
    name: Field = "",
    next: Field = "/",
    code: Field = "",
) -> Response:
    """`code` is an answer that was submitted while signed out, as on signing in."""
    page.request.state.code = code
    try:
        secret = await passwords.in_turn(
            lambda: sign_up.join(service.database, page.network, username, password, name)
        )
    except Refusal as refusal:
        return await run_in_threadpool(_form, page, next, refusal, username, name, code)
    return signed_in(page.request, redirect(next, 307 if code else 303), secret)


@router.post("/sign-up/with-code")
def bring_code(page: ThisPage, next: Field = "/", code: Field = "") -> Response:
    """From the sign-in page to the sign-up page, without dropping the answer that it holds."""
    page.request.state.code = code
    return _form(page, next, code=code)


def _form(
    page: Page,
    next: str,
    refusal: Refusal | None = None,
    username: str = "",
    name: str = "",
    code: str = "",
) -> Response:
    typed = {"next": next, "username": username, "name": name, "code": code}
    return page.render("accounts/sign_up.html", refusal, min_length=passwords.MIN_LENGTH, **typed)
