"""The page that asks before a form's consequences, and then sends the same form again."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends, Request, Response

from app.core.consent import Consent, Notice, stamp
from app.core.errors import N_, Refusal
from app.web.pages.held_form import held_form, origin_of
from app.web.pages.page import Page


class Question(Exception):
    def __init__(self, notices: Sequence[Notice], agreement: str) -> None:
        self.notices = notices
        self.agreement = agreement


async def _ask_first(request: Request) -> Consent:
    form = request.state.form = await request.form()

    def consent(notices: Sequence[Notice]) -> None:
        if back := form.get("declined"):
            # A route that shows its refusals gives the form back, with all that was typed.
            raise Refusal(409, "declined", N_("Nothing was changed."), back=back)
        agreement = stamp(*((notice.message, notice.params) for notice in notices))
        if notices and agreement not in form.getlist("agreed"):
            raise Question(notices, agreement)

    return consent


AskFirst = Annotated[Consent, Depends(_ask_first)]


def ask(request: Request, question: Exception) -> Response:
    assert isinstance(question, Question)
    page = Page(request, request.state.person)
    response = page.render(
        "consent.html", question=question, held=held_form(request), back=origin_of(request)
    )
    response.status_code = 409
    return response
