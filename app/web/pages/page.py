"""The page being served: who reads it, and in which language, time zone and theme."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_time
from babel.numbers import format_decimal
from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from app.accounts import sign_ins, sign_up
from app.accounts.profile import known_theme, known_zone
from app.core import search
from app.core.access import actor_of
from app.core.errors import N_, Refusal
from app.lti.visits import Visit
from app.models.people import Account, Person, Theme
from app.web.dependencies import TheService
from app.web.language import known, negotiate, translations
from app.web.pages.templating import environment
from app.web.security import set_cookie
from grader.text import Language

SIGN_IN_COOKIE = "ndkata_sign_in"
LANGUAGE_COOKIE = "ndkata_language"
THEME_COOKIE = "ndkata_theme"
ZONE_COOKIE = "ndkata_zone"  # Set by account-nav.js.
YEAR_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Page:
    request: Request
    person: Person | None
    sign_up_is_open: bool = False
    """Looked up only for a visitor."""
    is_error: bool = False
    spoken: Language | None = None
    """The language that an LMS asked for, where there is no person to have chosen one."""

    @property
    def visit(self) -> Visit | None:
        """Set inside an LMS's frame."""
        return self.request.scope.get("visit")

    @property
    def account(self) -> Account | None:
        """The reader's password account. Someone can be signed in and have none."""
        return self.person.account if self.person else None

    @property
    def is_administrator(self) -> bool:
        return bool(self.account and self.account.is_administrator)

    @property
    def picked_language(self) -> Language | None:
        chosen = self.person.language if self.person else self.spoken
        return chosen or known(self.request.cookies.get(LANGUAGE_COOKIE))

    @property
    def language(self) -> Language:
        return self.picked_language or negotiate(self.request.headers.get("Accept-Language", ""))

    @property
    def theme(self) -> Theme:
        chosen = self.person.theme if self.person else None
        return chosen or known_theme(self.request.cookies.get(THEME_COOKIE)) or "auto"

    @property
    def zone(self) -> ZoneInfo:
        chosen = known_zone(self.person.time_zone) if self.person else None
        return chosen or known_zone(self.request.cookies.get(ZONE_COOKIE)) or ZoneInfo("UTC")

    @property
    def address(self) -> str:
        """The path and query, for coming back here."""
        scope = self.request.scope
        return str(b"?".join(filter(None, (scope["raw_path"], scope["query_string"]))), "latin-1")

    @property
    def holds_code(self) -> bool:
        """Whether this answers a post of code, which coming back here would lose."""
        return bool(getattr(self.request.state, "code", None))

    @property
    def network(self) -> str:
        """The reader's IP address, for rate limits."""
        return self.request.client.host if self.request.client else ""

    def when(self, moment: datetime) -> str:
        """A date and time as the reader writes them, on the reader's clock."""
        local = moment.astimezone(self.zone)
        day = format_date(local.date(), "medium", self.language)
        clock = format_time(local.time(), "short", locale=self.language)
        # Nobody chose UTC, most likely, so it must not pass for local time.
        return f"{day}, {clock} UTC" if self.zone.key == "UTC" else f"{day}, {clock}"

    def number(self, value: float) -> str:
        return format_decimal(value, locale=self.language)

    def say(self, message: str) -> str:
        """Translates a message that was marked with `N_`."""
        return translations(self.language).gettext(message)

    def tag_name(self, tag: str) -> str:
        return search.tag_name(tag, self.say)

    def render(
        self, template: str, refusal: Refusal | None = None, **context: object
    ) -> HTMLResponse:
        """`refusal` says why the request failed; it is shown, and sets the status."""
        language = self.language
        error, status = None, 200
        headers: dict[str, str] = {"Content-Language": language}
        if refusal:
            error = self.say(refusal.message) % refusal.params
            status = refusal.status
            headers.update(refusal.headers or {})
        html = environment(language).get_template(template).render(context, page=self, error=error)
        # Input that is echoed, or a learner's output, may hold a lone surrogate.
        response = HTMLResponse(html.encode(errors="replace"), status, headers)
        if self.person:  # For error pages, which may not know the person.
            self.remember(response, LANGUAGE_COOKIE, self.person.language)
            self.remember(response, THEME_COOKIE, self.person.theme)
        return response

    def remember(self, response: Response, cookie: str, value: str | None) -> None:
        if value and value != self.request.cookies.get(cookie):
            set_cookie(self.request, response, cookie, value, YEAR_SECONDS)


def this_page(request: Request, service: TheService) -> Page:
    secret, visit = request.cookies.get(SIGN_IN_COOKIE), request.scope.get("visit")
    with service.database.read() as session:
        if visit and visit.person_id:
            person = sign_ins.person_with_id(session, visit.person_id)
        else:
            person = sign_ins.person_of(session, secret) if secret else None
        request.state.person = person
        request.state.actor = person and actor_of(person)
        return Page(request, person, sign_up_is_open=not person and sign_up.is_open(session))


ThisPage = Annotated[Page, Depends(this_page)]


def error_page(request: Request, refusal: Refusal) -> HTMLResponse:
    """Uses no database, since that may be what failed. It hands back any code that was sent."""
    code = getattr(request.state, "code", None)
    if refusal.code == "invalid-request":  # Its details are pydantic's, in English alone.
        message = N_("Something in the form or the address is not valid. Go back and try again.")
        refusal = Refusal(refusal.status, refusal.code, message)
    page = Page(request, getattr(request.state, "person", None), is_error=True)
    return page.render("error.html", refusal, status=refusal.status, code=code)
