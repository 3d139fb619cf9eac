"""Names and words as people type and paste them."""

import unicodedata

_ONE_I = str.maketrans("Iİı", "iii")


def fold_name(username: str) -> str:
    """Ignores case in both languages: "I" is the capital of "i" in one and of "ı" in the other."""
    return unicodedata.normalize("NFKC", username.strip()).translate(_ONE_I).casefold()


def tidy(text: str) -> str:
    """Without the odd spaces and invisible characters that pasting brings."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    return unicodedata.normalize("NFC", text)
