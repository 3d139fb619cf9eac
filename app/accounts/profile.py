"""A person's name and preferences."""

import unicodedata
from functools import cache
from typing import get_args
from zoneinfo import ZoneInfo, available_timezones

from sqlalchemy import update
from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.models.people import Person, Theme

MAX_NAME_LENGTH = 100
THEMES: tuple[Theme, ...] = get_args(Theme)


def change(session: Session, person_id: int, **values: str | None) -> None:
    session.execute(update(Person).filter_by(id=person_id).values(**values))


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        message = N_("A name has 1 to %(max)s printable characters.")
        raise Refusal(422, "bad-name", message, max=MAX_NAME_LENGTH)
    return name


def checked_zone(name: str) -> str:
    if not known_zone(name):
        raise Refusal(422, "bad-time-zone", N_("Choose a time zone from the list."))
    return name


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def known_zone(name: str | None) -> ZoneInfo | None:
    return ZoneInfo(name) if name and name in zone_names() else None


def known_theme(name: str | None) -> Theme | None:
    return next((theme for theme in THEMES if theme == name), None)
