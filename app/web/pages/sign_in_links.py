"""The page of a sign-in link. Only its button uses the link, and no mail scanner presses it."""

from fastapi import APIRouter, Response

from app.accounts import sign_in_links, sign_ins
from app.web.access import Public
from app.web.dependencies import TheService
from app.web.pages.fields import Secret
from app.web.pages.page import SIGN_IN_COOKIE, ThisPage
from app.web.pages.reader import signed_in
from app.web.security import redirect

router = APIRouter(dependencies=[Public])


@router.get("/enter")
def show_sign_in_link(service: TheService, page: ThisPage, secret: Secret = "") -> Response:
    with service.database.read() as session:
        learner = sign_in_links.learner_of(session, secret)
    return page.render("accounts/enter.html", learner=learner)


@router.post("/enter")
def use_sign_in_link(service: TheService, page: ThisPage, secret: Secret = "") -> Response:
    with service.database.write() as session:
        sign_in, path = sign_in_links.redeem(session, secret)
        if earlier := page.request.cookies.get(SIGN_IN_COOKIE):
            sign_ins.end(session, earlier)
    return signed_in(page.request, redirect(path), sign_in)
