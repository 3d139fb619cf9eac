"""Signing in and out."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.accounts import passwords, sign_ins
from app.core.errors import Refusal
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.fields import Field
from app.web.pages.page import SIGN_IN_COOKIE, Page, ThisPage
from app.web.pages.reader import signed_in
from app.web.security import redirect

router = APIRouter(dependencies=[Public])


@router.get("/sign-in")
def show_sign_in(page: ThisPage, next: str = "/") -> Response:
    return redirect(next) if page.person else sign_in_page(page, next)


@router.post("/sign-in")
async def sign_in(
    service: TheService,
    page: ThisPage,
    username: Field = "",
    password: Field = "",
    next: Field = "/",
    code: Field = "",
) -> Response:
    """`code` is an answer that was submitted while signed out."""
    page.request.state.code = code
    try:
        secret = await passwords.in_turn(
            lambda: sign_ins.with_password(service.database, username, password)
        )
    except Refusal as refusal:
        return await run_in_threadpool(
            sign_in_page, page, next, refusal, username=username, code=code
        )
    # On 307 the browser posts this form again, now to the exercise, which takes the code from it.
    return signed_in(page.request, redirect(next, 307 if code else 303), secret)


@router.post("/sign-out")
def sign_out(service: TheService, request: Request) -> Response:
    with service.database.write() as session:
        sign_ins.end(session, request.cookies.get(SIGN_IN_COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(SIGN_IN_COOKIE)
    return response


def sign_in_page(
    page: Page, next: str, refusal: Refusal | None = None, *, username: str = "", code: str = ""
) -> Response:
    return page.render("accounts/sign_in.html", refusal, next=next, username=username, code=code)
