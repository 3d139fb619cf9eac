"""The administrator's pages. Each router here depends on `only_administrators`."""

from app.errors import N_, Refusal
from app.web.pages.page import ThisPage
from app.web.pages.sign_in import Reader


def only_administrators(page: ThisPage, _: Reader) -> None:
    if not page.is_administrator:
        raise Refusal(403, "not-administrator", N_("This page is for administrators."))
