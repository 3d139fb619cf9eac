"""Signing in and out."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.accounts import passwords, sign_ins
from app.core.errors import Refusal
from app.models.people import Person
from app.web.access import Public, TheActor
from app.web.dependencies import TheService
from app.web.pages.page import SIGN_IN_COOKIE, Page, ThisPage
from app.web.security import redirect, set_cookie

router = APIRouter(dependencies=[Public])

Field = Annotated[str, Form()]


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


def ask_to_sign_in(page: Page) -> Response:
    return redirect(f"/sign-in?{urlencode({'next': page.address})}")


def signed_in(request: Request, response: Response, secret: str) -> Response:
    set_cookie(request, response, SIGN_IN_COOKIE, secret, int(sign_ins.LIFETIME.total_seconds()))
    return response


def _reader(page: ThisPage, _: TheActor) -> Person:
    assert page.person
    return page.person


Reader = Annotated[Person, Depends(_reader)]
"""Whoever is signed in. Anyone else is sent to sign in, and then back to the same address."""
