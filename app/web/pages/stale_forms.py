"""Saves what a form's reader changed, and keeps what others have changed since it was shown."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from app.core.consent import Consent, Notice, stamp
from app.core.errors import N_

T = TypeVar("T")

CLASH = N_("While this form was open, a value became “%(newer)s”. Yours, “%(typed)s”, replaces it.")


def stamps(shown: Mapping[str, object]) -> str:
    """For a hidden field."""
    return " ".join(stamp(name, value) for name, value in shown.items())


def merged(
    seen: str,
    typed: Mapping[str, T],
    current: Mapping[str, T],
    consent: Consent,
    written: Callable[[str, T], object] = lambda name, value: value,
) -> dict[str, T]:
    """`seen` is that field, sent back. Asks where both have changed one value."""
    shown, values, clashes = seen.split(), {}, []
    for name, value in typed.items():
        newer = current[name]
        values[name] = newer if stamp(name, value) in shown else value
        if shown and values[name] != newer and stamp(name, newer) not in shown:
            clashes.append(Notice(CLASH, newer=written(name, newer), typed=written(name, value)))
    consent(clashes)
    return values
