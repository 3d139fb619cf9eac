"""The progress page: the mistakes that a learner has overcome, and those that recur."""

from fastapi import APIRouter, Response

from app.learning import assigned, misconceptions, progress
from app.web.access import Viewer
from app.web.dependencies import TheService
from app.web.pages.page import ThisPage
from app.web.pages.reader import Reader

router = APIRouter()


@router.get("/progress")
def show_progress(service: TheService, page: ThisPage, person: Reader, viewer: Viewer) -> Response:
    with service.database.read() as session:
        work = assigned.to(session, service.catalogue, viewer)
        standing = progress.standing(session, person.id)
        mistakes = misconceptions.of(session, service.catalogue, person.id, standing, work)
    remaining = [mistake for mistake in mistakes if not mistake.is_overcome]
    return page.render(
        "learning/progress.html",
        assigned=work,
        standing=standing,
        up_next=standing.next_of(work.to_suggest()),
        recurring=[mistake for mistake in remaining if mistake.times > 1],
        once=[mistake for mistake in remaining if mistake.times == 1],
        overcome=[mistake for mistake in mistakes if mistake.is_overcome],
    )
