"""Times as an instructor types them, on the course's clock."""

from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from app.core.errors import N_, Refusal

YEARS = range(2000, 2200)


def _with_a_time(given: object) -> object:
    # A date alone would be read as the start of that day, which is seldom what is meant.
    if isinstance(given, str) and ":" not in given:
        raise ValueError("give a date with hours and minutes, such as 2030-03-01T23:59")
    return given


Moment = Annotated[datetime, BeforeValidator(_with_a_time)]


def instant(moment: datetime | None, zone: str) -> datetime | None:
    """A time with no offset is read in `zone`. Raises Refusal where that would be a guess."""
    if moment is None:
        return None
    if moment.year not in YEARS:
        message = N_("The year must be between %(first)s and %(last)s, not %(year)s.")
        raise Refusal(422, "bad-time", message, first=YEARS[0], last=YEARS[-1], year=moment.year)
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=ZoneInfo(zone), fold=n).astimezone(UTC) for n in (0, 1))
    if first == second:
        return first
    if first > second:
        code = "time-skipped"
        message = N_("The clocks in %(zone)s skip %(time)s. Choose an hour earlier or later.")
    else:
        code = "time-repeated"
        message = N_("The clocks in %(zone)s show %(time)s twice. Choose an hour earlier or later.")
    raise Refusal(422, code, message, zone=zone, time=f"{moment:%Y-%m-%d %H:%M}")


def written(moment: datetime, zone: str) -> str:
    """For a message, which is worded before its reader's language is known."""
    return typed(moment, zone).replace("T", " ")


def typed(moment: datetime | None, zone: str) -> str:
    """The value of a form's `datetime-local` field."""
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%dT%H:%M}" if moment else ""
