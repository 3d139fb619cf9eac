"""Our public keys, and dynamic registration."""

from fastapi import APIRouter, Request, Response

from app.core.errors import Refusal
from app.lti import self_registration
from app.lti.claims import origin_of
from app.lti_services import keys
from app.web.dependencies import TheService
from app.web.links import absolute
from app.web.lti.steps import let_frame, refused, sender
from app.web.pages.page import Page

router = APIRouter()


@router.get("/jwks")
def show_keys(service: TheService) -> dict[str, list[dict[str, str]]]:
    with service.database.write() as session:
        return keys.key_set(session)


@router.get("/register")
def register(
    service: TheService,
    request: Request,
    t: str = "",
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    let_frame(request, sender(request), origin_of(openid_configuration))
    site = absolute(request, "")
    try:
        made = self_registration.accept(service, t, openid_configuration, registration_token, site)
    except Refusal as refusal:
        return refused(service, request, None, refusal)
    response = Page(request, None).render("lti/registered.html", registration=made)
    # Brightspace opens a tab, which must be able to tell its opener that it is done.
    response.headers["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response
