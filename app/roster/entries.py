"""What each row of a roster is: a person, or something to leave out, and why."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from app.core.consent import Notice
from app.core.errors import N_, Refusal
from app.courses import members
from app.roster import layout, sheet, values
from app.roster.headings import Meaning, plain
from app.roster.layout import Layout
from app.roster.screening import Details, Screen
from app.roster.sheet import Row, Sheet

Outcome = Literal["added", "updated", "unchanged", "removed", "error"]

_READERS = {"student_id": values.number, "canvas_id": values.number, "login": values.key}
_SHEETS_TRIED = 3
_SUFFIX = re.compile(r"(jr|sr|ii+|iv|ph\.?d|md)\.?", re.IGNORECASE)
_TEST_STUDENTS = {"Test Student", "Test Öğrencisi"}


@dataclass
class Entry:
    row: Row
    details: Details
    """Only those that the row gives."""
    outcome: Outcome = "added"
    error: Refusal | None = None
    doubt: Notice | None = None
    """Why a row that is imported deserves a look."""
    replaced: Details = field(default_factory=dict)
    """What the course holds now, of the details that the row changes."""
    known_as: str | None = None

    @property
    def learner(self) -> str:
        """The id by which an API token knows this person."""
        return self.known_as or next(self.details[k] for k in members.KEYS if k in self.details)

    @property
    def is_unwanted(self) -> bool:
        return self.error is not None and self.error.code == "left-out"

    def refuse(self, error: Refusal) -> None:
        self.outcome, self.error = "error", error.with_traceback(None)


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    layout: Layout
    entries: list[Entry]
    skipped: list[Entry]
    """Titles, a header that is repeated, and the rows that an LMS adds to its own."""
    notes: list[Notice]
    """What of the file is not read at all."""

    def count(self, outcome: Outcome) -> int:
        return sum(entry.outcome == outcome for entry in self.entries)


def read(
    content: bytes,
    sheet_number: int | None = None,
    header_line: int | None = None,
    columns: Sequence[Meaning] = (),
    leave_out: Collection[int] = (),
) -> Roster:
    """Every row but the header becomes an entry, or is listed as skipped. Raises Refusal."""
    table = sheet.read(content, sheet_number) if sheet_number else _sheet_of_people(content)
    found = layout.find(table.rows, header_line, columns)
    header = next((row.cells for row in table.rows if row.line == found.header_line), [])
    entries, skipped = [], []
    for row in table.rows:
        entry = Entry(row, _details(row, found))
        if row.line > found.header_line and row.cells != header and not _is_filler(entry, found):
            entries.append(entry)
        elif row.line != found.header_line:
            skipped.append(entry)
    if len(entries) > sheet.MAX_ROWS:
        raise sheet.too_large()
    screen = Screen(found, [(entry.row, entry.details) for entry in entries])
    for entry in entries:
        try:
            screen.check(entry.row, entry.details)
            entry.doubt = screen.doubt(entry.details)
            if entry.row.line in leave_out:
                raise Refusal(422, "left-out", N_("You chose to leave this row out."))
        except Refusal as error:
            entry.refuse(error)
        entry.details = {k: value for k, value in entry.details.items() if k in members.DETAILS}
    return Roster(table, found, entries, skipped, list(_notes(table, found)))


def _sheet_of_people(content: bytes) -> Sheet:
    """The first, unless that is a cover or a summary."""
    first = sheet.read(content)
    later = (sheet.read(content, n) for n in range(2, min(len(first.names), _SHEETS_TRIED) + 1))
    return next((each for each in chain([first], later) if not layout.find(each.rows).fault), first)


def _details(row: Row, found: Layout) -> Details:
    details: Details = {
        meaning: _READERS.get(meaning, values.text)(cell)
        for meaning, cell in zip(found.columns, row.cells, strict=False)
        if meaning != "ignore"
    }
    addressee, details["email"] = values.address(details.get("email", ""))
    name = details.get("name", "")
    last, comma, first = map(str.strip, name.partition(","))
    if comma and not _SUFFIX.fullmatch(first):
        details |= {"first_name": first, "last_name": last}
        name = ""
    parts = (details.get("first_name"), details.get("last_name"))
    details["name"] = name or " ".join(filter(None, parts)) or addressee
    return {name: value for name, value in details.items() if value}


def _is_filler(entry: Entry, found: Layout) -> bool:
    """Canvas's rows of posting policies and points possible, and each LMS's made-up student."""
    details = entry.details
    name, login = details.get("name"), details.get("login", "")
    if login.endswith("_previewuser") or (name or "").startswith("ZZDemo"):
        return True
    if "canvas_id" not in found.columns:
        return False
    if name in _TEST_STUDENTS and "student_id" not in details:
        return True
    is_near_header = entry.row.line <= found.header_line + 2  # Their words may be translated.
    is_filler = is_near_header or name in (None, "Points Possible")
    return is_filler and not any(key in details for key in members.KEYS)


def _notes(table: Sheet, found: Layout) -> Iterator[Notice]:
    if len(table.names) > 1:
        message = N_("The workbook has %(count)s sheets, and only “%(name)s” is read.")
        yield Notice(message, count=len(table.names), name=table.names[table.number - 1])
    used = {plain(found.heading_of(key)) for key in members.KEYS if key in found.columns} - {""}
    for column, heading in enumerate(found.headings):
        if found.columns[column] == "ignore" and plain(heading) in used:
            message = N_("Column %(column)s may start a second list, which is not imported.")
            yield Notice(message, column=found.label(column))
