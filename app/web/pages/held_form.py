"""A form that was not carried out, held in a page so that it can be sent again as it was."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import FormData

from app.web.security import local

ONCE = "form_id"
"""The field that tells one showing of a form from another."""
_PASSWORDS = ("password", "current")


@dataclass(frozen=True)
class HeldForm:
    fields: list[tuple[str, str]]
    encoding: str
    is_whole: bool
    """False if it had a file or a password, which no page can hold."""

    @property
    def typed(self) -> list[tuple[str, str]]:
        """Labels and texts: of the fields that forms.js saw edited, or else of the long ones."""
        edited = dict(text.partition(" ")[::2] for name, text in self.fields if name == "edited")
        if edited:
            return [(edited[name], text) for name, text in self.fields if name in edited and text]
        return [("", text) for _, text in self.fields if len(text) > 40 and " " in text]


def held_form(request: Request) -> HeldForm | None:
    """None unless the request is one of our pages' forms, and has been read."""
    form: FormData | None = getattr(request.state, "form", None)
    if form is None:
        return None
    fields, is_whole = [], True
    for name, value in form.multi_items():
        if not isinstance(value, str):
            is_whole &= not value.filename
        elif name in _PASSWORDS:
            is_whole = False
        elif name != ONCE and not name.startswith("lms_visit"):  # The next page adds its own.
            fields.append((name, value))
    return HeldForm(fields, request.headers.get("Content-Type", "").partition(";")[0], is_whole)


def origin_of(request: Request) -> str:
    """The address of the page that sent this request."""
    _, _, path, query, _ = urlsplit(request.headers.get("Referer", ""))
    return local(path + f"?{query}" * bool(query))
