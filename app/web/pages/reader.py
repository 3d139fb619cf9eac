"""The person who is signed in to the pages, and the cookie that makes them so."""

from typing import Annotated

from fastapi import Depends, Request, Response

from app.accounts import sign_ins
from app.models.people import Person
from app.web.access import TheActor
from app.web.pages.page import SIGN_IN_COOKIE, ThisPage
from app.web.security import set_cookie


def signed_in(request: Request, response: Response, secret: str) -> Response:
    """`response`, with the cookie of the sign-in whose secret this is."""
    set_cookie(request, response, SIGN_IN_COOKIE, secret, int(sign_ins.LIFETIME.total_seconds()))
    return response


def _reader(page: ThisPage, _: TheActor) -> Person:
    assert page.person
    return page.person


Reader = Annotated[Person, Depends(_reader)]
"""Whoever is signed in. Anyone else is sent to sign in, and then back to the same address."""
