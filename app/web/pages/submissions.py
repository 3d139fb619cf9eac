"""Submitting from the exercise page, and the report."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import false

from app.catalogue import Version
from app.errors import N_, Refusal
from app.models.people import Person
from app.models.submissions import Submission
from app.web.dependencies import TheService
from app.web.pages.exercises import exercise_page
from app.web.pages.page import Page, ThisPage
from app.web.pages.sign_in import ask_to_sign_in, sign_in_page
from app.web.security import redirect
from grader.report import explain

router = APIRouter()

WAIT_SECONDS = 3
FIGURES_WAIT_SECONDS = 25


async def _typed_code(request: Request, code: Annotated[str, Form()] = "") -> str:
    request.state.code = code  # Whatever fails from here on, the error page can hand it back.
    return code


@router.post("/exercises/{slug}")
async def submit(
    code: Annotated[str, Depends(_typed_code)], service: TheService, page: ThisPage, slug: str
) -> Response:
    if page.account is None:
        message = N_("Sign in to submit. Your code is kept, and is sent as soon as you do.")
        return sign_in_page(page, page.address, Refusal(403, "signed-out", message), code=code)
    person_id = page.account.person_id
    try:
        id = await service.database.write_in_turn(
            lambda session: service.submit(session, person_id, slug, code)
        )
    except Refusal as refusal:
        return await run_in_threadpool(exercise_page, service, page, slug, code, refusal)
    return redirect(f"/submissions/{id}")


@router.get("/submissions/{id}")
async def show_submission(service: TheService, page: ThisPage, id: str) -> Response:
    if page.account is None:
        return ask_to_sign_in(page)
    owner = Person.id == page.account.person_id
    outcome = await service.outcome(id, owner, WAIT_SECONDS)
    return await run_in_threadpool(_render, page, "submission.html", *outcome)


@router.get("/submissions/{id}/figures")
async def show_figures(service: TheService, page: ThisPage, id: str) -> Response:
    """The figures' part of the report once they are drawn, or 204 if they take longer."""
    owner = Person.id == page.account.person_id if page.account else false()
    submission, version = await service.outcome(id, owner, FIGURES_WAIT_SECONDS, with_figures=True)
    if not submission.verdict or submission.figures_pending:
        return Response(status_code=204)
    return await run_in_threadpool(_render, page, "report_figures.html", submission, version)


def _render(page: Page, template: str, submission: Submission, version: Version) -> Response:
    verdict = submission.verdict
    report = explain(verdict, version.exercise, page.language) if verdict else None
    return page.render(
        template, id=submission.id, version=version, code=submission.code, report=report
    )
