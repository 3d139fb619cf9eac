"""One's courses, starting one, and its settings."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.core.access import Actor, InCourse
from app.core.errors import N_, Refusal
from app.courses import finding, settings
from app.jobs import Service
from app.web.access import AsInstructor, TheActor
from app.web.dependencies import TheService
from app.web.links import absolute
from app.web.pages.fields import Field
from app.web.pages.page import Page, ThisPage
from app.web.security import redirect
from app.web.zones import zone_choices

router = APIRouter()

ROLES = {"learner": N_("Learner"), "assistant": N_("Assistant"), "instructor": N_("Instructor")}


@router.get("/courses")
def show_courses(service: TheService, page: ThisPage, actor: TheActor) -> Response:
    return _courses(service, page, actor, "", page.zone.key)


@router.post("/courses")
def start_course(
    service: TheService,
    page: ThisPage,
    actor: TheActor,
    title: Field = "",
    time_zone: Field = "UTC",
) -> Response:
    try:
        with service.database.write() as session:
            course = settings.create(session, actor, title, time_zone)
    except Refusal as refusal:
        return _courses(service, page, actor, title, time_zone, refusal)
    return redirect(f"/courses/{course.id}")


@router.get("/courses/{course_id}/settings")
def show_course_settings(page: ThisPage, inside: AsInstructor, saved: bool = False) -> Response:
    return _settings(page, inside, inside.course.title, inside.course.time_zone, saved=saved)


@router.post("/courses/{course_id}/settings")
def save_course_settings(
    service: TheService,
    page: ThisPage,
    inside: AsInstructor,
    title: Field = "",
    time_zone: Field = "",
) -> Response:
    try:
        with service.database.write() as session:
            settings.change(session, inside.course.id, title, time_zone)
    except Refusal as refusal:
        return _settings(page, inside, title, time_zone, refusal)
    return redirect(f"/courses/{inside.course.id}/settings?saved=1")


@router.post("/courses/{course_id}/settings/join-link")
def set_join_link(
    service: TheService, inside: AsInstructor, on: Annotated[bool, Form()] = False
) -> Response:
    with service.database.write() as session:
        settings.set_join_link(session, inside.course.id, on=on)
    return redirect(f"/courses/{inside.course.id}/settings")


def _courses(
    service: Service,
    page: Page,
    actor: Actor,
    title: str,
    zone: str,
    refusal: Refusal | None = None,
) -> Response:
    with service.database.read() as session:
        courses = finding.with_roles(session, actor)
    form = {"title": title, "zone": zone, "zones": zone_choices(page.language, zone)}
    return page.render(
        "courses/mine.html", refusal, courses=courses, actor=actor, roles=ROLES, **form
    )


def _settings(
    page: Page,
    inside: InCourse,
    title: str,
    zone: str,
    refusal: Refusal | None = None,
    saved: bool = False,
) -> Response:
    secret = inside.course.join_secret
    link = secret and absolute(page.request, f"/join?t={secret}")
    form = {
        "title": title,
        "zone": zone,
        "zones": zone_choices(page.language, zone),
        "saved": saved,
    }
    return page.render("courses/settings.html", refusal, inside=inside, link=link, **form)
