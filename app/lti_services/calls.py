"""Calls to a platform's services, one at a time across all processes, as Canvas asks."""

import json
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import httpx
from sqlalchemy import update
from sqlalchemy.orm import Session

from app.core import outbound
from app.core.errors import N_
from app.jobs import Context
from app.lti_services.access_tokens import token_for
from app.lti_services.failures import (
    Faltered,
    Rejected,
    Unavailable,
    back_off,
    check_available,
    quote,
)
from app.models.base import now
from app.models.lti import LtiRegistration
from app.models.lti_services import LtiTurn

TURN = timedelta(seconds=outbound.SECONDS + 5)
MAX_PAUSE_SECONDS = 60
MAX_PAGES = 1000

DENIED = N_(
    "The LMS denies ndkata access (%(answer)s). Its administrator should check the tool's "
    "permissions, and that the web server passes on the Authorization header."
)
REFUSED = N_("The LMS refused the request (%(answer)s).")
STRAY_PAGE = N_("The LMS's list goes on at another host, or never ends.")


class NotOurTurn(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass
class LmsClient:
    """Calls one platform, for as long as it holds that platform's turn.

    Its methods raise Rejected, Unavailable or NotOurTurn.
    """

    context: Context
    registration: LtiRegistration
    holder: str = field(default_factory=lambda: secrets.token_hex(16))

    def call(
        self, url: str, scopes: Collection[str], media_type: str, body: object = None
    ) -> httpx.Response:
        """Posts `body`, or with none gets. Refusals of the request itself are returned."""
        # Moodle routes on the media type, and finds no handler for a list of them.
        headers = {"Content-Type" if body else "Accept": media_type}
        method, content = ("POST", json.dumps(body)) if body else ("GET", None)
        for renew in (False, True):
            token = token_for(self.context.database, self.registration, scopes, self._send, renew)
            headers["Authorization"] = f"Bearer {token}"
            response = self._send(method, url, headers=headers, content=content)
            if response.status_code not in (401, 403):  # Open edX says 403 to a stale token.
                return response
        raise Rejected(DENIED, answer=quote(response))

    def pages(self, url: str, scopes: Collection[str], media_type: str) -> Iterator[httpx.Response]:
        """Every page of a list, or an error. The token goes to no other origin."""
        first, seen = outbound.parse(url), {url}
        while True:
            yield (response := accepted(self.call(url, scopes, media_type)))
            if not (following := response.links.get("next", {}).get("url")):
                return
            try:
                target = first.join(following)
            except httpx.InvalidURL as error:
                raise Rejected(STRAY_PAGE) from error
            url = str(target)
            stays = (target.scheme, target.netloc) == (first.scheme, first.netloc)
            if not stays or url in seen or len(seen) >= MAX_PAGES:
                raise Rejected(STRAY_PAGE)
            seen.add(url)

    def _send(self, method: str, url: str, **options: Any) -> httpx.Response:
        with self.context.database.write() as session:
            ours = update(LtiTurn).filter_by(registration_id=self.registration.id)
            renewal = ours.filter_by(holder=self.holder).values(free_at=now() + TURN)
            if not session.scalar(renewal.returning(LtiTurn.holder)):
                raise NotOurTurn(1)
        response = outbound.request(self.context.settings, method, url, **options)
        check_available(response)
        return response


def accepted(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        raise Rejected(REFUSED, answer=quote(response))
    return response


def extended(url: str, path: str = "", **query: str | int) -> str:
    """Adds to an address's path or query. What it has stays as it is: Moodle needs `type_id`."""
    base, _, own = str(outbound.parse(url).copy_with(fragment=None)).partition("?")
    both = "&".join(filter(None, (own, str(httpx.QueryParams(query)))))
    return (base.rstrip("/") + path if path else base) + f"?{both}" * bool(both)


@contextmanager
def client_for(context: Context, registration_id: int) -> Iterator[LmsClient]:
    """Raises NotOurTurn. After an outage, the platform is left alone for a while."""
    lms = context.database.write_retrying(lambda session: _take(session, context, registration_id))
    pause_seconds = None
    try:
        yield lms
    except outbound.OutboundError as error:
        pause_seconds = 0.0
        raise Unavailable(error.message, **error.params) from error
    except Unavailable as error:
        pause_seconds = None if isinstance(error, Faltered) else error.seconds
        raise
    finally:
        with context.database.write() as session:
            turn = session.get(LtiTurn, registration_id, with_for_update=True)
            if turn and turn.holder == lms.holder:
                _give_back(turn, pause_seconds)


def seconds_until(moment: datetime) -> float:
    return max((moment - now()).total_seconds(), 0)


def _take(session: Session, context: Context, registration_id: int) -> LmsClient:
    registration = session.get_one(LtiRegistration, registration_id)
    if not registration.is_active:
        raise NotOurTurn(MAX_PAUSE_SECONDS)
    turn = session.get(LtiTurn, registration_id, with_for_update=True)
    if turn and (seconds := seconds_until(turn.free_at)):
        raise NotOurTurn(min(seconds, 1) if turn.holder else seconds)
    lms, turn = LmsClient(context, registration), turn or LtiTurn(registration_id=registration_id)
    turn.holder, turn.free_at = lms.holder, now() + TURN
    session.add(turn)
    return lms


def _give_back(turn: LtiTurn, pause_seconds: float | None) -> None:
    turn.holder, turn.free_at = None, now()
    if pause_seconds is None:
        turn.failures = 0
    else:
        turn.failures += 1
        asked = timedelta(seconds=pause_seconds)
        turn.free_at += max(back_off(turn.failures, MAX_PAUSE_SECONDS), asked)
