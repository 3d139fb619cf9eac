"""Names and words as people type and paste them."""

import unicodedata

_ONE_I = str.maketrans("Iİı", "iii")
_TURKISH_LOWER = str.maketrans("Iİ", "ıi")
_ALPHABET = "abcçdefgğhıijklmnoöpqrsştuüvwxyz"
# Above every code point, so that spaces and digits come before the letters.
_RANKS = {letter: 0x110000 + rank for rank, letter in enumerate(_ALPHABET)}


def alphabetical(name: str) -> list[int]:
    """A key for sorting in the Turkish alphabet, which has the English one in the same order."""
    lower = unicodedata.normalize("NFC", name).translate(_TURKISH_LOWER).casefold()
    plain = (each if each in _RANKS else unicodedata.normalize("NFD", each)[0] for each in lower)
    return [_RANKS.get(letter, ord(letter)) for letter in plain]


def fold_name(username: str) -> str:
    """Ignores case in both languages: "I" is the capital of "i" in one and of "ı" in the other."""
    return unicodedata.normalize("NFKC", username.strip()).translate(_ONE_I).casefold()


def tidy(text: str) -> str:
    """Without the odd spaces and invisible characters that pasting brings."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    return unicodedata.normalize("NFC", text)
