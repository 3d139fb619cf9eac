"""Text in the languages that ndkata speaks, and text from files."""

from typing import Literal, get_args

from charset_normalizer import from_bytes

Language = Literal["en", "tr"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
Text = dict[Language, str]


def pick(text: Text, language: Language) -> str:
    """The text in `language`, or else in the language it has."""
    return text.get(language) or next(iter(text.values()), "")


def decode(content: bytes) -> str:
    """A file's text, however its editor saved it. Raises ValueError if it is not text."""
    # The default threshold takes a few short lines full of Turkish letters for noise.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1254"], threshold=1).best()
    if match is None:
        raise ValueError("not text in UTF-8, UTF-16 or Windows-1254")
    return normalize(str(match))


def normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
