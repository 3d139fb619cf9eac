"""Picking a language or a theme in the header. It is kept with the person, and in a cookie."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.accounts import profile
from app.jobs import Service
from app.models.people import Theme
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.page import LANGUAGE_COOKIE, THEME_COOKIE, Page, ThisPage
from app.web.security import redirect
from grader.text import Language

router = APIRouter(dependencies=[Public])

Next = Annotated[str, Form()]
COOKIES = {"language": LANGUAGE_COOKIE, "theme": THEME_COOKIE}


@router.post("/language")
def pick_language(
    service: TheService, page: ThisPage, language: Annotated[Language, Form()], next: Next = "/"
) -> Response:
    return _pick(service, page, "language", language, next)


@router.post("/theme")
def pick_theme(
    service: TheService, page: ThisPage, theme: Annotated[Theme, Form()], next: Next = "/"
) -> Response:
    return _pick(service, page, "theme", theme, next)


def _pick(service: Service, page: Page, preference: str, value: str, next: str) -> Response:
    if page.person:
        with service.database.write() as session:
            profile.change(session, page.person.id, **{preference: value})
    response = redirect(next)
    page.remember(response, COOKIES[preference], value)
    return response
