"""The page being served: who reads it, and in which language."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from app.accounts import sign_ins
from app.errors import Refusal
from app.models.people import Account
from app.web.dependencies import TheService
from app.web.language import known, negotiate, translations
from app.web.pages.templating import environment
from grader.text import Language

SIGN_IN_COOKIE = "ndkata_sign_in"
LANGUAGE_COOKIE = "ndkata_language"


@dataclass(frozen=True)
class Page:
    request: Request
    account: Account | None

    @property
    def language(self) -> Language:
        picked = known(self.request.cookies.get(LANGUAGE_COOKIE))
        return picked or negotiate(self.request.headers.get("Accept-Language", ""))

    @property
    def address(self) -> str:
        """The path and query, for coming back here."""
        scope = self.request.scope
        return str(b"?".join(filter(None, (scope["raw_path"], scope["query_string"]))), "latin-1")

    def render(
        self, template: str, refusal: Refusal | None = None, **context: object
    ) -> HTMLResponse:
        """`refusal` says why the request failed; it is shown, and sets the status."""
        language = self.language
        error, status = None, 200
        headers: dict[str, str] = {"Content-Language": language}
        if refusal:
            error = translations(language).gettext(refusal.message) % refusal.params
            status = refusal.status
            headers.update(refusal.headers or {})
        html = environment(language).get_template(template).render(context, page=self, error=error)
        # Input that is echoed, or a learner's output, may hold a lone surrogate.
        return HTMLResponse(html.encode(errors="replace"), status, headers)


def _this_page(request: Request, service: TheService) -> Page:
    account = None
    if secret := request.cookies.get(SIGN_IN_COOKIE):
        with service.database.read() as session:
            account = sign_ins.account_of(session, secret)
    return Page(request, account)


ThisPage = Annotated[Page, Depends(_this_page)]


def error_page(request: Request, refusal: Refusal) -> HTMLResponse:
    """Uses no database, since that may be what failed. It hands back any code that was sent."""
    code = getattr(request.state, "code", None)
    return Page(request, None).render("error.html", refusal, status=refusal.status, code=code)
