"""Where a roster's header is, and what its columns mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.errors import N_, Refusal
from app.courses.members import KEYS
from app.roster import guessing, headings, values
from app.roster.headings import Meaning
from app.roster.sheet import MAX_PREAMBLE_ROWS, Row

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Layout:
    header_line: int
    """People start after this line; 0 if they start at once."""
    headings: list[str]
    columns: list[Meaning]

    @property
    def fault(self) -> Refusal | None:
        """Why nobody can be imported with it."""
        for second, meaning in enumerate(self.columns):
            if meaning != "ignore" and (first := self.columns.index(meaning)) < second:
                message = N_("Columns %(one)s and %(other)s have the same meaning. Change one.")
                labels = self.label(first), self.label(second)
                return Refusal(422, "bad-columns", message, one=labels[0], other=labels[1])
        if not any(key in self.columns for key in KEYS):
            message = N_("No column holds a student id, a login or an e-mail address. Choose one.")
            return Refusal(422, "no-id-column", message)
        return None

    def label(self, column: int) -> str:
        heading = self.headings[column][:40]
        return f"{column + 1} (“{heading}”)" if heading else str(column + 1)

    def heading_of(self, meaning: Meaning) -> str:
        return self.headings[self.columns.index(meaning)]


def find(
    rows: Sequence[Row], header_line: int | None = None, columns: Sequence[Meaning] = ()
) -> Layout:
    """Guesses what is not given."""
    if header_line is None:
        header_line = _header_line(rows[:MAX_PREAMBLE_ROWS])
    near = {row.line: row for row in rows if header_line - 1 <= row.line <= header_line}
    header, above = (near.get(line, Row(0, [])) for line in (header_line, header_line - 1))
    below = [row for row in rows if row.line > header_line]
    sample = [row for row in below[:_SAMPLE_ROWS] if row.cells != header.cells]
    width = max(len(row.cells) for row in (header, *sample))
    titles = [header.cell(column) for column in range(width)]
    if not _known(header) and (len(header.cells) == 1 < width or _identifying(header)):
        titles = [""] * width  # It is the list's title, and says nothing of a column.
    elif len(above.cells) > 1:  # A heading that is merged over two rows is held by the upper one.
        titles = [title or above.cell(column) for column, title in enumerate(titles)]
    if not columns:
        return Layout(header_line, titles, guessing.guess(titles, sample))
    unnamed: list[Meaning] = ["ignore"] * width
    return Layout(header_line, titles, [*columns, *unnamed][:width])


def _identifying(row: Row) -> list[int]:
    return [n for n, cell in enumerate(row.cells) if values.is_address(cell) or values.is_id(cell)]


def _known(row: Row) -> int:
    """How many kinds of heading it has, if it may be the header."""
    meanings = {found.meaning for found in map(headings.known, row.cells) if found}
    if not meanings.intersection((*KEYS, *guessing.NAMES)):
        return 0
    # A person may be a "Student", and a title may give the teacher's "E-mail".
    is_data = len(meanings) == 1 and _identifying(row)
    return 0 if is_data or any(map(values.is_address, row.cells)) else len(meanings)


def _header_line(rows: Sequence[Row]) -> int:
    if _known(best := max(rows, key=_known)):
        return best.line
    # Above the first person there may be a title, or a header in words that we do not know.
    width = max(len(row.cells) for row in rows)
    people = [row for row in rows if _identifying(row) and 2 * len(row.cells) > width]
    first = next((row for row in people if not row.cells[0].endswith(":")), None)
    if first is None:
        return 0
    key = _identifying(first)[0]
    above = (row for row in rows if row.line < first.line)
    return max((row.line for row in above if row.cell(key) or len(row.cells) == 1), default=0)
