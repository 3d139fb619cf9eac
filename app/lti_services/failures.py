"""What it means when a platform's service does not do as asked."""

from contextlib import suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from app.core.errors import N_, Refusal
from app.core.text import tidy
from app.models.base import now
from app.models.lti_services import Reason

T = TypeVar("T")

MAX_QUOTE_LENGTH = 200
MAX_RETRY_AFTER_SECONDS = 3600

BUSY = N_("The LMS is down or busy (%(answer)s).")
UNREADABLE = N_("The LMS gave an answer that does not follow the LTI standard.")


class Rejected(Refusal):
    """Asking again will not help until someone changes something."""

    def __init__(self, message: str, **params: Any) -> None:
        super().__init__(502, "lms-rejected", message, **params)


class Unavailable(Refusal):
    """It may work later, though not within `seconds`."""

    def __init__(self, message: str, seconds: float = 0, /, **params: Any) -> None:
        super().__init__(502, "lms-unavailable", message, **params)
        self.seconds = seconds


class Faltered(Unavailable):
    """This request went wrong, which says nothing of the platform's other grades and courses."""


def reason_for(refusal: Refusal) -> Reason:
    return {"message": refusal.message, "params": {k: str(v) for k, v in refusal.params.items()}}


def back_off(failures: int, most_seconds: float) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures - 1, 20), most_seconds))


def quote(response: httpx.Response) -> str:
    """The status and the platform's own words, unless they are a whole page."""
    words = tidy(response.text[:MAX_QUOTE_LENGTH])
    is_plain = words and not words.startswith("<")
    return f"{response.status_code}: {words}" if is_plain else str(response.status_code)


def check_available(response: httpx.Response) -> None:
    status = response.status_code
    throttled = status == 403 and "rate limit" in response.text.lower()  # Older Canvas.
    if status == 500 and not _retry_after(response):  # As Moodle answers for one locked grade.
        raise Faltered(BUSY, answer=quote(response))
    if throttled or status in (408, 425, 429) or status >= 500:
        raise Unavailable(BUSY, _retry_after(response), answer=quote(response))


def parsed(response: httpx.Response, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError as error:  # Such as a maintenance page.
        raise Unavailable(UNREADABLE) from error


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError, TypeError, OverflowError):
        is_count = value.isdigit()
        seconds = int(value) if is_count else (parsedate_to_datetime(value) - now()).total_seconds()
        return min(seconds, MAX_RETRY_AFTER_SECONDS)
    return 0
