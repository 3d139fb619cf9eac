"""Where a roster's header is, and what its columns mean."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from app.core.errors import N_, Refusal
from app.core.search import fold
from app.courses.members import EMAIL, KEYS
from app.roster.sheet import MAX_PREAMBLE_ROWS, Row

Meaning = Literal[
    "ignore", "name", "first_name", "last_name", "student_id", "login", "email", "canvas_id",
    "section",
]  # fmt: skip

# As `_plain` spells them. Of two columns with one meaning, the one listed earlier is taken.
_HEADINGS: dict[Meaning, str] = {
    "name": "fullname adisoyadi adsoyad advesoyad adivesoyadi ogrenciadisoyadi isimsoyisim tamad"
    " namesurname studentname student name ogrenci",
    "first_name": "firstname givenname forename first ad adi isim ogrenciadi",
    "last_name": "lastname surname familyname last soyad soyadi soyisim ogrencisoyadi",
    "student_id": "ogrencino ogrencinumarasi ogrno okulno okulnumarasi studentid studentnumber"
    " studentno sisuserid idnumber idnumarasi kimliknumarasi userid numara id",
    "login": "sisloginid loginid login username kullaniciadi",
    "email": "emailaddress email epostaadresi eposta emailadresi mailadresi mail",
    "canvas_id": "canvasuserid canvasid",
    "section": "section sections sube subesi groups gruplar group grup group1",
}
_KNOWN = {heading for headings in _HEADINGS.values() for heading in headings.split()}
_ID = re.compile(r"[A-Za-z]{0,3}\d{4,}")
_WORDS = re.compile(r"[^\W\d_]{2}[^\d@]*")
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Layout:
    header_line: int
    """People start after this line; 0 if they start at once."""
    headings: list[str]
    columns: list[Meaning]

    @property
    def identifies(self) -> bool:
        return any(key in self.columns for key in KEYS)


def find(
    rows: Sequence[Row], header_line: int | None = None, columns: Sequence[Meaning] = ()
) -> Layout:
    """Guesses what is not given. Raises Refusal."""
    if header_line is None:
        header_line = _header_line(rows[:MAX_PREAMBLE_ROWS])
    header = next((row for row in rows if row.line == header_line), Row(0, []))
    sample = [row for row in rows if row.line > header_line][:_SAMPLE_ROWS]
    width = max(len(row.cells) for row in (header, *sample))
    headings = [header.cell(column) for column in range(width)]
    if not columns:
        return Layout(header_line, headings, _guess(headings, sample))
    chosen = [meaning for meaning in columns[:width] if meaning != "ignore"]
    if len(set(chosen)) < len(chosen):
        raise Refusal(422, "bad-columns", N_("Two columns have the same meaning."))
    return Layout(header_line, headings, [*columns, *_ignored(width)][:width])


def _ignored(width: int) -> list[Meaning]:
    return ["ignore"] * width


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading[:100]))


def _identifying(row: Row) -> list[int]:
    return [n for n, cell in enumerate(row.cells) if EMAIL.fullmatch(cell) or _ID.fullmatch(cell)]


def _header_line(rows: Sequence[Row]) -> int:
    def known(row: Row) -> int:
        count = len(_KNOWN.intersection(map(_plain, row.cells)))
        return 0 if count == 1 and _identifying(row) else count  # A person may be a "Student".

    if known(best := max(rows, key=known)):
        return best.line
    # Above the first person there may be a title, or a header in words that we do not know.
    width = max(len(row.cells) for row in rows)
    first = next((row for row in rows if _identifying(row) and 2 * len(row.cells) > width), None)
    if first is None:
        return 0
    key = _identifying(first)[0]
    above = (row for row in rows if row.line < first.line)
    return max((row.line for row in above if row.cell(key) or len(row.cells) == 1), default=0)


def _guess(headings: list[str], sample: Sequence[Row]) -> list[Meaning]:
    plain = [_plain(heading) for heading in headings]
    if "id" in plain and {"sisloginid", "sisuserid"}.intersection(plain):
        plain[plain.index("id")] = "canvasid"
    columns = _ignored(len(headings))
    for meaning, spellings in _HEADINGS.items():
        if spelling := next((each for each in spellings.split() if each in plain), None):
            columns[plain.index(spelling)] = meaning
    if "name" in columns and "last_name" in columns and "first_name" not in columns:
        columns[columns.index("name")] = "first_name"  # "Name, Surname"

    def mostly(column: int, fits: Callable[[str], object]) -> bool:
        values = [row.cell(column) for row in sample if row.cell(column)]
        return 2 * sum(bool(fits(value)) for value in values) > len(values)

    def claim(meaning: Meaning, pattern: re.Pattern[str]) -> int | None:
        for column, taken in enumerate(columns):
            if taken == "ignore" and meaning not in columns and mostly(column, pattern.fullmatch):
                columns[column] = meaning
                return column
        return None

    if not any(key in columns for key in KEYS):
        claim("student_id", _ID)
    claim("email", EMAIL)
    if not {"name", "first_name", "last_name"}.intersection(columns):
        column = claim("name", _WORDS)
        is_one_word = column is not None and not mostly(column, lambda value: " " in value)
        if is_one_word and claim("last_name", _WORDS) is not None:
            columns[columns.index("name")] = "first_name"
    return columns
