"""The exercise list and the exercise page, which anyone may read."""

from fastapi import APIRouter, Response

from app import submissions
from app.errors import Refusal
from app.models import Submission
from app.service import Service
from app.web.dependencies import TheService
from app.web.pages.page import Page, ThisPage

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"])
def list_exercises(service: TheService, page: ThisPage) -> Response:
    with service.database.read() as session:
        exercises = service.catalogue.listing(session)
        solved = submissions.solved(session, page.account.person_id) if page.account else set()
    return page.render("exercises.html", exercises=exercises, solved=solved)


@router.api_route("/exercises/{slug}", methods=["GET", "HEAD"])
def show_exercise(service: TheService, page: ThisPage, slug: str) -> Response:
    return exercise_page(service, page, slug)


def exercise_page(
    service: Service, page: Page, slug: str, code: str | None = None, refusal: Refusal | None = None
) -> Response:
    """The code box holds `code`, or else the reader's last submission, or else the starter."""
    last: Submission | None = None
    solved = False
    with service.database.read() as session:
        exercise = service.catalogue.current(session, slug).exercise
        if page.account:
            last = submissions.latest(session, page.account.person_id, slug)
            solved = slug in submissions.solved(session, page.account.person_id)
    if code is None:
        code = last.code if last else exercise.starter
    context = {"exercise": exercise, "code": code, "last": last, "solved": solved}
    return page.render("exercise.html", refusal, **context)
