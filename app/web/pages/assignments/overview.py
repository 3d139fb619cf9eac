"""A course's first page, and one assignment with its extensions."""

from collections.abc import Sequence
from functools import partial
from zoneinfo import ZoneInfo

from babel.dates import format_datetime
from fastapi import APIRouter, Response
from pydantic import Field
from sqlalchemy.orm import Session

from app.assignments import editing, extensions, overview, terms
from app.core.access import MAX_ID, InCourse
from app.core.errors import Refusal
from app.courses import members
from app.jobs import Service
from app.models.assignments import Assignment
from app.models.base import now
from app.web.access import AsAssistant, AsLearner, RowId
from app.web.dependencies import TheService
from app.web.pages.assignments import forms
from app.web.pages.assignments.forms import TheForm, Typed
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(prefix="/courses/{course_id}")


class _Request(extensions.Allowance):
    member_id: int = Field(ge=1, le=MAX_ID)


@router.get("")
def show_assignments(service: TheService, page: ThisPage, inside: AsLearner) -> Response:
    with service.database.read() as session:
        if not inside.is_at_least("assistant"):
            return _learners_own(service, session, page, inside)
        assignments = overview.by_due_time(session, inside)
        context = _for_staff(service, session, page, inside, assignments)
    return page.render("assignments/staff.html", None, **context, assignments=assignments)


# The converter leaves /assignments/new to its own route.
@router.get("/assignments/{assignment_id:int}")
def show_assignment(
    service: TheService, page: ThisPage, inside: AsAssistant, assignment_id: RowId
) -> Response:
    return _assignment_page(service, page, inside, assignment_id, Typed())


@router.post("/assignments/{assignment_id}/extensions")
def give_extension(
    service: TheService, page: ThisPage, inside: AsAssistant, assignment_id: RowId, form: TheForm
) -> Response:
    course = inside.course
    try:
        to = forms.read(_Request, form)
        with service.database.write() as session:
            extensions.grant(session, service.dispatcher, course, assignment_id, to.member_id, to)
    except Refusal as refusal:
        return _assignment_page(service, page, inside, assignment_id, form, refusal)
    return redirect(f"/courses/{course.id}/assignments/{assignment_id}#extensions")


@router.post("/assignments/{assignment_id}/extensions/{member_id}/withdraw")
def take_back_extension(
    service: TheService, inside: AsAssistant, assignment_id: RowId, member_id: RowId
) -> Response:
    with service.database.write() as session:
        extensions.withdraw(session, service.dispatcher, inside.course, assignment_id, member_id)
    return redirect(f"/courses/{inside.course.id}/assignments/{assignment_id}#extensions")


def _learners_own(service: Service, session: Session, page: Page, inside: InCourse) -> Response:
    assert page.person
    theirs = terms.of(session, page.person.id, now(), Assignment.course_id == inside.course.id)
    return page.render(
        "assignments/learner.html",
        inside=inside,
        groups=overview.by_assignment(theirs),
        exercises=service.catalogue.by_id(session, (each.task.exercise_id for each in theirs)),
        comments=overview.comments(session, page.person.id, theirs),
    )


def _assignment_page(
    service: Service,
    page: Page,
    inside: InCourse,
    id: int,
    form: Typed,
    refusal: Refusal | None = None,
) -> Response:
    with service.database.read() as session:
        assignment = editing.find(session, inside.course, id)
        return page.render(
            "assignments/one.html",
            refusal,
            **_for_staff(service, session, page, inside, [assignment]),
            assignment=assignment,
            closes_for_all=terms.closing_for_all(session, assignment),
            extensions=extensions.granted(session, assignment),
            learners=members.class_list(session, inside.course.id),
            form=form,
        )


def _for_staff(
    service: Service,
    session: Session,
    page: Page,
    inside: InCourse,
    assignments: Sequence[Assignment],
) -> dict[str, object]:
    course = inside.course
    tasks = overview.tasks_in(session, assignments)
    ids = (task.exercise_id for each in tasks.values() for task, _ in each)
    zone = ZoneInfo(course.time_zone)
    return {
        "inside": inside,
        "tasks": tasks,
        "exercises": service.catalogue.by_id(session, ids),
        "handed_in": overview.handed_in(session, course),
        "faults": overview.faults(session, course),
        "class_size": members.class_size(session, course.id),
        "now": now(),
        "closing": terms.closing,
        "local": partial(
            format_datetime, format="d MMM y, HH:mm", tzinfo=zone, locale=page.language
        ),
    }
