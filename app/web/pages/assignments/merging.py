"""Joins what was typed in an assignment's form with what others saved after it was opened."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from app.core.consent import Notice, stamp
from app.core.errors import N_
from app.web.pages.assignments.forms import CHOICES, LABELS, POINTS, Typed

SHOWN = "shown"
"""The hidden field that says what each of the others held when the form was opened."""


class Clash(NamedTuple):
    """A field that both changed. None stands for an exercise that is not ticked."""

    name: str
    theirs: str | None
    ours: str | None


def opened(stored: Typed) -> Typed:
    """The form of an assignment as it is stored."""
    return _form(_values(stored), _stamps(_values(stored)))


def merge(typed: Typed, stored: Typed) -> tuple[Typed, list[Clash]]:
    """A field that was left alone takes the stored value. In a clash the typed one stays."""
    ours, theirs = _values(typed), _values(stored)
    stamps = _stamps(theirs)
    shown = _read(typed[SHOWN]) if SHOWN in typed else dict(stamps)
    merged, clashes = {}, []
    for name in theirs | ours:
        was, mine, other = shown.get(name, stamp(None)), ours.get(name), theirs.get(name)
        if was not in (stamp(mine), stamp(other)) and mine != other:
            clashes.append(Clash(name, other, mine))
            stamps[name] = was  # So it is still a clash if this form is shown and sent again.
        if (value := other if stamp(mine) == was else mine) is not None:
            merged[name] = value
    return _form(merged, stamps), clashes


def notice(clash: Clash, say: Callable[[str], str], titles: Mapping[str, str]) -> Notice:
    """`titles` are the exercises', by slug."""
    name, slug = clash.name, clash.name.removeprefix(POINTS)

    def written(value: str | None) -> str:
        if not value:
            return say(N_("empty") if name in LABELS else N_("not ticked"))
        choice = CHOICES.get(name, {}).get(value)
        return say(choice) if choice else value.replace("T", " ") if name.endswith("_at") else value

    return Notice(
        N_(
            "“%(field)s” was changed after you opened this form, and is now “%(theirs)s”. "
            "Going ahead replaces that with “%(ours)s”."
        ),
        field=say(LABELS[name]) if name in LABELS else titles.get(slug, slug),
        theirs=written(clash.theirs),
        ours=written(clash.ours),
    )


def _values(form: Typed) -> dict[str, str]:
    """An exercise is there, under its points' name, only if it is ticked."""
    names = [*LABELS, *(POINTS + slug for slug in form.getlist("exercise"))]
    return {name: form.get(name, "") for name in names}


def _stamps(values: dict[str, str]) -> dict[str, str]:
    return {name: stamp(value) for name, value in values.items()}


def _read(shown: str) -> dict[str, str]:
    return {name: was for name, _, was in (each.partition("=") for each in shown.split(","))}


def _form(values: dict[str, str], stamps: dict[str, str]) -> Typed:
    ticked = [("exercise", name.removeprefix(POINTS)) for name in values if name not in LABELS]
    shown = ",".join(map("=".join, stamps.items()))
    return Typed([*values.items(), *ticked, (SHOWN, shown)])
