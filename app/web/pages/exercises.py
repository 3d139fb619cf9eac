"""The exercise list, the exercise page and the lesson, which anyone may read."""

from fastapi import APIRouter, Response

from app import submissions
from app.catalogue import by_track
from app.errors import N_, Refusal
from app.models.submissions import Submission
from app.service import Service
from app.web.dependencies import TheService
from app.web.pages.page import Page, ThisPage

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"])
def list_exercises(service: TheService, page: ThisPage) -> Response:
    with service.database.read() as session:
        exercises = service.catalogue.listing(session)
        solved = submissions.solved(session, page.account.person_id) if page.account else set()
    return page.render("exercises.html", tracks=by_track(exercises), solved=solved)


@router.api_route("/exercises/{slug}", methods=["GET", "HEAD"])
def show_exercise(service: TheService, page: ThisPage, slug: str) -> Response:
    return exercise_page(service, page, slug)


@router.api_route("/exercises/{slug}/lesson", methods=["GET", "HEAD"])
def show_lesson(service: TheService, page: ThisPage, slug: str) -> Response:
    with service.database.read() as session:
        version = service.catalogue.current(session, slug)
    if not (version.exercise.lesson or version.exercise.manifest.questions):
        raise Refusal(404, "no-such-lesson", N_("This exercise has no lesson."))
    return page.render("lesson.html", version=version)


def exercise_page(
    service: Service, page: Page, slug: str, code: str | None = None, refusal: Refusal | None = None
) -> Response:
    """The code box holds `code`, or else the reader's last submission, or else the starter."""
    last: Submission | None = None
    solved = False
    with service.database.read() as session:
        version = service.catalogue.current(session, slug)
        if page.account:
            last = submissions.latest(session, page.account.person_id, slug)
            solved = slug in submissions.solved(session, page.account.person_id)
    if code is None:
        code = last.code if last else version.exercise.starter
    context = {"version": version, "code": code, "last": last, "solved": solved}
    return page.render("exercise.html", refusal, **context)
