"""Times as an instructor types them, on the course's clock."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from app.errors import N_, Refusal

YEARS = range(2000, 2200)


def instant(moment: datetime | None, zone: str) -> datetime | None:
    """A time with no offset is read in `zone`. Raises Refusal where that would be a guess."""
    if moment is None:
        return None
    if moment.year not in YEARS:
        message = N_("The year must be between %(first)s and %(last)s.")
        raise Refusal(422, "bad-time", message, first=YEARS[0], last=YEARS[-1])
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


def typed(moment: datetime | None, zone: str) -> str:
    """The value of a form's `datetime-local` field."""
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%dT%H:%M}" if moment else ""
