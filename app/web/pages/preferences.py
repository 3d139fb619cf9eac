"""Picking a language."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.web.pages.page import LANGUAGE_COOKIE
from app.web.security import redirect, set_cookie
from grader.text import Language

router = APIRouter()

YEAR_SECONDS = 365 * 24 * 3600


@router.post("/language")
async def pick_language(
    request: Request, language: Annotated[Language, Form()], next: Annotated[str, Form()] = "/"
) -> Response:
    response = redirect(next)
    set_cookie(request, response, LANGUAGE_COOKIE, language, YEAR_SECONDS)
    return response
