"""Asking first, before a change that lowers marks, opens a solution or undoes someone's work."""

from collections.abc import Callable, Sequence

from app.core.credentials import digest


class Notice:
    """One consequence. `message` is an English template for `params`, as a `Refusal`'s is."""

    def __init__(self, message: str, **params: object) -> None:
        self.message = message
        self.params = params


Consent = Callable[[Sequence[Notice]], None]
"""Returns if there are no notices, or the person has agreed to exactly these. Otherwise it raises,
which undoes the transaction, so a change may be made first and its consequences counted after."""


def without_asking(notices: Sequence[Notice]) -> None:
    """A program's consent: its request is all that it can say."""


def stamp(*values: object) -> str:
    """A form carries this of the values that it showed, so that a later change can be noticed."""
    return digest(ascii(values))[:16]
