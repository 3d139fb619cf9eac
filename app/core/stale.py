"""Saves what a form's reader changed, and keeps what others have changed since it was shown."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from app.core.consent import Consent, Notice, stamp
from app.core.errors import N_

T = TypeVar("T")

CLASH = N_("While this form was open, a value became “%(newer)s”. Yours, “%(typed)s”, replaces it.")


def stamps(shown: Mapping[str, object]) -> str:
    """For a form's hidden field, `seen`."""
    return " ".join(f"{name}={stamp(value)}" for name, value in shown.items())


def merge(
    seen: str, typed: Mapping[str, T], stored: Mapping[str, T]
) -> tuple[dict[str, T], list[str]]:
    """The values to save, and the clashes: fields that both have changed, where `typed` wins.

    With no `seen`, all that was typed stands. Either side may have added or removed a field.
    """
    shown = dict(each.partition("=")[::2] for each in (seen or stamps(stored)).split())
    values, clashes = {}, []
    for name in {**stored, **typed}:
        was, ours = shown.get(name, stamp(None)), stamp(typed.get(name))
        source = stored if ours == was else typed
        if name in source:
            values[name] = source[name]
        if ours != was and stamp(stored.get(name)) not in (was, ours):
            clashes.append(name)
    return values, clashes


def agreed(
    seen: str,
    typed: Mapping[str, T],
    stored: Mapping[str, T],
    consent: Consent,
    written: Callable[[str, T], object] = lambda name, value: value,
) -> dict[str, T]:
    """The merged values, after asking about each clash."""
    values, clashes = merge(seen, typed, stored)
    consent(
        [Notice(CLASH, newer=written(n, stored[n]), typed=written(n, typed[n])) for n in clashes]
    )
    return values
