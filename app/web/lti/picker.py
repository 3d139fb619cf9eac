"""The exercise picker, which a platform shows in a frame of its own."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.catalogue.versions import by_track
from app.core.errors import Refusal
from app.jobs import Service
from app.lti import picking
from app.lti.arrivals import MAX_ORIGINS
from app.lti.claims import origin_of
from app.lti.registrations import framers
from app.web.dependencies import TheService
from app.web.language import known
from app.web.links import absolute
from app.web.lti.steps import let_frame
from app.web.pages.page import Page
from app.web.security import policy_of, refuse_cross_site_posts

router = APIRouter(dependencies=[Depends(refuse_cross_site_posts)])


class Choice(BaseModel):
    picker: str = ""
    language: str = ""
    framers: str = ""
    """Only so that a picker which has expired can say so in its frame."""
    exercise: list[str] = []
    points: str = "10"
    cancel: bool = False


@router.post("/pick")
def pick(service: TheService, request: Request, choice: Annotated[Choice, Form()]) -> Response:
    page = Page(request, None, spoken=known(choice.language))
    with service.database.write() as session:
        try:
            opened, registration = picking.find(session, choice.picker)
        except Refusal as refusal:
            let_frame(request, *map(origin_of, choice.framers.split()[:MAX_ORIGINS]))
            return page.render("lti/refused.html", refusal, code=refusal.code)
        settings, items = picking.settings_of(opened), []
        if not choice.cancel:
            own, bundled = picking.on_offer(session, service.catalogue, opened)
            url = absolute(request, "/lti/launch")
            try:
                items = picking.items(
                    own + bundled, settings, choice.exercise, choice.points, url, page.language
                )
            except Refusal as refusal:
                return picker_page(service, session, page, choice.picker, choice, refusal)
        token = picking.answer(session, opened, items)
    let_frame(request, *framers(registration))
    # A browser checks the redirects after a form too, and those may lead to the platform's pages.
    back = settings.deep_link_return_url
    policy_of(request).form_targets = set(filter(None, [origin_of(back), *framers(registration)]))
    return page.render("lti/picked.html", action=back, token=token)


def picker_page(
    service: Service,
    session: Session,
    page: Page,
    secret: str,
    choice: Choice | None = None,
    refusal: Refusal | None = None,
) -> Response:
    opened, registration = picking.find(session, secret)
    policy_of(page.request).framers = set(framers(registration))
    own, bundled = picking.on_offer(session, service.catalogue, opened)
    return page.render(
        "lti/picker.html",
        refusal,
        secret=secret,
        framers=framers(registration),
        own=own,
        tracks=by_track(bundled),
        many=picking.settings_of(opened).accept_multiple,
        choice=choice or Choice(),
        max_points=picking.MAX_POINTS,
    )
