"""Where a link in an LMS leads when its course does not have the exercise, as after a copy."""

from fastapi import APIRouter, Response

from app.web.access import AsLearner
from app.web.pages.page import ThisPage

router = APIRouter()


@router.get("/courses/{course_id}/missing-exercise")
def show_missing_exercise(page: ThisPage, inside: AsLearner, name: str = "") -> Response:
    return page.render("lti/missing_exercise.html", inside=inside, name=name[:80])
