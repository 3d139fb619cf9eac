"""Which language to answer in, and the translations. Messages are written in English."""

import re
from collections.abc import Iterator
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from grader.text import LANGUAGES, Language

NAMES: dict[Language, str] = {"en": "English", "tr": "Türkçe"}

_RANGE = re.compile(r"([a-z]+)[\w-]*(?:;q=([01](?:\.\d*)?))?")


def negotiate(accept_language: str) -> Language:
    """The language of ours that an Accept-Language header likes best, or else English."""
    best: Language = "en"
    best_quality = 0.0
    for item in accept_language.lower().replace(" ", "").split(","):
        match = _RANGE.fullmatch(item)
        if match and (language := known(match[1])):
            quality = float(match[2] or 1)
            if quality > best_quality:
                best, best_quality = language, quality
    return best


def known(code: str | None) -> Language | None:
    return next((language for language in LANGUAGES if language == code), None)


def messages(language: Language) -> Iterator[Message]:
    """A language's folder has one .po file for each feature."""
    for file in files("app.web").joinpath("locale", language).iterdir():
        with file.open("rb") as source:
            yield from (message for message in read_po(source) if message.id)


@cache
def translations(language: Language) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    # Compiled here, so that there is no .mo file to go stale or be left out of the wheel.
    compiled = BytesIO()
    catalog = Catalog(language, charset="utf-8")
    for message in messages(language):
        catalog[message.id] = message
    write_mo(compiled, catalog)
    compiled.seek(0)
    return GNUTranslations(compiled)
