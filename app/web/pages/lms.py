"""A course's tie to its LMS: how each grade's delivery stands, and the roster."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.core.access import MAX_ID, InCourse
from app.core.errors import Refusal
from app.jobs import Service
from app.lti import repicking, roster
from app.lti_services import deliveries, scores
from app.models.lti_services import DeliveryState
from app.web.access import AsAssistant, AsInstructor
from app.web.dependencies import TheService
from app.web.pages.consent import AskFirst
from app.web.pages.gradebook import Start, points_for
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(prefix="/courses/{course_id}/lms")

PAGE_SIZE = 50


@router.get("")
def show_lms(
    service: TheService,
    page: ThisPage,
    inside: AsAssistant,
    state: DeliveryState | None = None,
    start: Start = 0,
) -> Response:
    return _lms_page(service, page, inside, state, start)


@router.post("/resend")
def resend_to_lms(
    service: TheService,
    page: ThisPage,
    inside: AsInstructor,
    consent: AskFirst,
    delivery_id: Annotated[int | None, Form(ge=1, le=MAX_ID)] = None,
) -> Response:
    try:
        with service.database.write() as session:
            context = scores.context_of(session, inside.course.id)
            scores.resend(session, service.dispatcher, context, delivery_id, consent)
    except Refusal as refusal:
        return _lms_page(service, page, inside, refusal=refusal)
    return redirect(f"/courses/{inside.course.id}/lms")


@router.post("/roster-sync")
def read_lms_roster(service: TheService, page: ThisPage, inside: AsInstructor) -> Response:
    try:
        with service.database.write() as session:
            context = scores.context_of(session, inside.course.id)
            roster.ask(session, service.dispatcher, context, inside.actor.person_id)
    except Refusal as refusal:
        return _lms_page(service, page, inside, refusal=refusal)
    return redirect(f"/courses/{inside.course.id}/lms")


def _lms_page(
    service: Service,
    page: Page,
    inside: InCourse,
    state: DeliveryState | None = None,
    start: int = 0,
    refusal: Refusal | None = None,
) -> Response:
    with service.database.write() as session:
        context = scores.context_of(session, inside.course.id)
        is_checking = scores.check_if_stale(session, service.dispatcher, context)
    with service.database.read() as session:
        return page.render(
            "lti/course.html",
            refusal,
            inside=inside,
            lms=context,
            sync=roster.latest_sync(session, context),
            is_checking=is_checking,
            left_behind=repicking.left_behind(session, context),
            tally=deliveries.tally(session, context),
            deliveries=deliveries.worst_first(session, context, state, start, PAGE_SIZE),
            state=state,
            start=start,
            size=PAGE_SIZE,
            points=points_for(page),
        )
