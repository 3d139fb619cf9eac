"""What ids, addresses and names look like, and what spreadsheets do to them."""

import re
import unicodedata

from app.courses.members import EMAIL, MAX_DETAIL_LENGTH

ID = re.compile(r"[A-Za-z]{0,3}\d{4,}[A-Za-z]?|\d{2,}[A-Za-z]{1,3}\d{3,}")
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.IGNORECASE)
WORDS = re.compile(r"[^\W\d_][^\d@:]+")

_BLANKS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "#yok", "null"}
_ERROR = re.compile(r"#[^\s#]{2,10}[!?]|nan", re.IGNORECASE)  # Of a formula: #REF!, #AD?
# Brightspace's "#", and the two ways of telling Excel that digits are text.
_MARKED = re.compile(r"""[#'](\S+)|="(.*)\"""")
_WHOLE = re.compile(r"(\d+)[.,]00?")
_EXPONENT = re.compile(r"(\d)[.,](\d{1,14})E\+?(\d\d?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"([1-9]\d{0,2}([., ])\d{3}(\2\d{3})*)([.,]00?)?")
_ADDRESSED = re.compile(rf"(?:([^<>@]*)<)?(?:mailto:)?({EMAIL.pattern})>?[,;]?")


def text(cell: str) -> str:
    return "" if cell.lower() in _BLANKS else cell


def key(cell: str) -> str:
    if cell == "#" or _ERROR.fullmatch(cell):
        return ""
    marked = _MARKED.fullmatch(cell := text(cell))
    return (marked[1] or marked[2]) if marked else cell


def number(cell: str) -> str:
    """An id, which may have gone through a column that was formatted for amounts."""
    cell = unicodedata.normalize("NFKC", key(cell))
    if found := _WHOLE.fullmatch(cell) or _THOUSANDS.fullmatch(cell):
        return re.sub(r"\D", "", found[1])
    if (found := _EXPONENT.fullmatch(cell)) and len(found[2]) == int(found[3]):  # No digit is lost.
        return found[1] + found[2]
    return cell


def address(cell: str) -> tuple[str, str]:
    """The name, if any, and the address in "Ayşe Işık <ayse@example.edu>"."""
    found = is_address(cell) and _ADDRESSED.fullmatch(cell)
    return ((found[1] or "").strip(' "'), found[2]) if found else ("", text(cell))


def is_address(cell: str) -> bool:
    return len(cell) <= MAX_DETAIL_LENGTH and bool(_ADDRESSED.fullmatch(cell))


def is_id(cell: str) -> bool:
    is_long = ROUNDED.fullmatch(cell := number(cell)) and float(cell.replace(",", ".")) >= 1000
    return bool(is_long or ID.fullmatch(cell))


def is_national_id(cell: str) -> bool:
    """A T.C. Kimlik No, by its two check digits."""
    if not re.fullmatch(r"[1-9][0-9]{10}", cell):
        return False
    digits = [int(digit) for digit in cell]
    tenth = (7 * sum(digits[0:9:2]) - sum(digits[1:8:2])) % 10
    return digits[9:] == [tenth, sum(digits[:10]) % 10]


def shape(id: str) -> str:
    """The same for ids that one registrar gave out. A school's may run from 1 to 999."""
    digits = re.sub(r"\d", "9", id[:100].zfill(3) if id.isdecimal() else id[:100])
    return re.sub(r"[^\W\d]", "a", digits)
