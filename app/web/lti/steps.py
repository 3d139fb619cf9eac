"""The pages between a click in the platform and the editor. None knows of a password sign-in."""

from fastapi import Request, Response

from app.core.errors import Refusal
from app.jobs import Service
from app.lti import refusals
from app.lti.claims import origin_of
from app.web.pages.page import Page
from app.web.security import policy_of


def sender(request: Request) -> str | None:
    """The origin that sent the browser here. Anyone can be it, so it may frame only a step that
    holds nothing of anyone's and does nothing when clicked."""
    return origin_of(request.headers.get("Origin")) or origin_of(request.headers.get("Referer"))


def let_frame(request: Request, *origins: str | None) -> None:
    policy_of(request).framers.update(filter(None, origins))


def step(request: Request, name: str, **details: object) -> Response:
    """A page on which lti.js does one thing, and goes on."""
    return Page(request, None).render("lti/step.html", step={"name": name, **details})


def refused(
    service: Service, request: Request, registration_id: int | None, refusal: Refusal
) -> Response:
    with service.database.write() as session:
        refusals.record(session, registration_id, refusal)
    let_frame(request, sender(request))
    return Page(request, None).render("lti/refused.html", refusal, code=refusal.code)
