"""The form that creates and changes an assignment."""

from fastapi import APIRouter, Response

from app.assignments import editing
from app.catalogue.versions import by_track
from app.core.access import InCourse
from app.core.errors import Refusal
from app.jobs import Service
from app.web.access import AsInstructor, RowId
from app.web.dependencies import TheService
from app.web.pages.assignments import forms
from app.web.pages.assignments.forms import TheForm, Typed
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect

router = APIRouter(prefix="/courses/{course_id}/assignments")


@router.get("/new")
def show_new_assignment(
    service: TheService, page: ThisPage, inside: AsInstructor, exercise: str = ""
) -> Response:
    """With `exercise` ticked already."""
    return _form(service, page, inside, None, Typed(exercise=exercise))


@router.post("/new")
def add_assignment(
    service: TheService, page: ThisPage, inside: AsInstructor, form: TheForm
) -> Response:
    return _save(service, page, inside, None, form)


@router.get("/{assignment_id}/edit")
def show_assignment_form(
    service: TheService, page: ThisPage, inside: AsInstructor, assignment_id: RowId
) -> Response:
    return _form(service, page, inside, assignment_id)


@router.post("/{assignment_id}/edit")
def change_assignment(
    service: TheService, page: ThisPage, inside: AsInstructor, assignment_id: RowId, form: TheForm
) -> Response:
    return _save(service, page, inside, assignment_id, form)


@router.post("/{assignment_id}/delete")
def remove_assignment(
    service: TheService, page: ThisPage, inside: AsInstructor, assignment_id: RowId, form: TheForm
) -> Response:
    try:
        with service.database.write() as session:
            editing.remove(session, inside.course, assignment_id, "discard_grades" in form)
    except Refusal as refusal:
        return _form(service, page, inside, assignment_id, refusal=refusal)
    return redirect(f"/courses/{inside.course.id}")


def _save(service: Service, page: Page, inside: InCourse, id: int | None, form: Typed) -> Response:
    course = inside.course
    try:
        with service.database.write() as session:
            before = editing.find(session, course, id, lock=True) if id else None
            plan = forms.read_plan(form, course.time_zone, before)
            discard = "discard_grades" in form
            saved = editing.save(session, service.dispatcher, course, plan, id, discard)
    except Refusal as refusal:
        return _form(service, page, inside, id, form, refusal)
    return redirect(f"/courses/{course.id}/assignments/{saved.id}")


def _form(
    service: Service,
    page: Page,
    inside: InCourse,
    id: int | None,
    form: Typed | None = None,
    refusal: Refusal | None = None,
) -> Response:
    with service.database.read() as session:
        ids = editing.assignable(session, inside.course)
        tasks = {}
        if id:
            assignment = editing.find(session, inside.course, id)
            tasks = editing.tasks_of(session, assignment)
            form = form or forms.filled_in(assignment, tasks, inside.course.time_zone)
        chosen = [task.exercise_id for task in tasks.values()]
        exercises = service.catalogue.by_id(session, [*ids.values(), *chosen])
    others = by_track(exercises[each] for each in ids.values() if each not in chosen)
    return page.render(
        "assignments/form.html",
        refusal,
        inside=inside,
        id=id,
        form=form,
        chosen=[exercises[each] for each in chosen],
        others=sorted(others, key=lambda group: group[0] is not None),  # The course's own first.
        must_confirm=refusal and refusal.code == "has-grades",
    )
