"""The people in a roster, one from each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from app.core.errors import N_, Refusal
from app.courses import members
from app.roster import layout, sheet
from app.roster.layout import Layout, Meaning
from app.roster.sheet import Row

Outcome = Literal["added", "updated", "unchanged", "removed", "error"]

_BLANKS = {"", "-", "n/a", "#n/a", "#yok", "null"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.IGNORECASE)
_WHOLE = re.compile(r"(\d+)[.,]00?")  # An id that went through a column of decimals.
_TOTAL = re.compile(r"\s*(grand |genel )?(total|toplam)\b[^@]*", re.IGNORECASE)
_CANVAS_TEST_STUDENT = {"Test Student", "Test Öğrencisi"}


@dataclass
class Entry:
    row: Row
    details: dict[str, str]
    """Only those that the row gives."""
    outcome: Outcome = "added"
    error: Refusal | None = None

    @property
    def learner(self) -> str:
        """The id by which an API token knows this person."""
        return next(self.details[key] for key in members.KEYS if key in self.details)

    def refuse(self, error: Refusal) -> None:
        self.outcome, self.error = "error", error.with_traceback(None)


@dataclass(frozen=True)
class Roster:
    layout: Layout
    entries: list[Entry]

    def count(self, outcome: Outcome) -> int:
        return sum(entry.outcome == outcome for entry in self.entries)


def read(content: bytes, header_line: int | None = None, columns: Sequence[Meaning] = ()) -> Roster:
    """Raises Refusal if the whole file is of no use."""
    rows = sheet.read(content)
    found = layout.find(rows, header_line, columns)
    header = next((row.cells for row in rows if row.line == found.header_line), [])
    entries = []
    for row in rows:
        if row.line <= found.header_line or row.cells == header:
            continue
        entry = Entry(row, _details(row, found))
        if not _is_canvas_filler(entry, found):
            entries.append(entry)
            try:
                _check(entry, header)
            except Refusal as error:
                entry.refuse(error)
    if len(entries) > sheet.MAX_ROWS:
        raise sheet.too_large()
    return Roster(found, entries)


def _details(row: Row, found: Layout) -> dict[str, str]:
    details: dict[str, str] = {
        meaning: cell
        for meaning, cell in zip(found.columns, row.cells, strict=False)
        if meaning != "ignore" and cell.lower() not in _BLANKS
    }
    for key in ("student_id", "canvas_id"):
        if whole := _WHOLE.fullmatch(details.get(key, "")):
            details[key] = whole[1]
    last, comma, first = details.get("name", "").partition(",")
    if comma and "canvas_id" in found.columns:
        details |= {"first_name": first.strip(), "last_name": last.strip(), "name": ""}
    parts = (details.get("first_name"), details.get("last_name"))
    details["name"] = details.get("name") or " ".join(filter(None, parts))
    return {name: value for name, value in details.items() if value}


def _is_canvas_filler(entry: Entry, found: Layout) -> bool:
    """The rows of posting policies and points possible, and the test student."""
    if "canvas_id" not in found.columns:
        return False
    details = entry.details
    if details.get("name") in _CANVAS_TEST_STUDENT and "student_id" not in details:
        return True
    is_near_header = entry.row.line <= found.header_line + 2
    is_filler = is_near_header or details.get("name") in (None, "Points Possible")
    return is_filler and not any(key in details for key in members.KEYS)


def _check(entry: Entry, header: list[str]) -> None:
    details = entry.details
    if 1 < len(header) < len(entry.row.cells):
        raise Refusal(422, "extra-cells", N_("This row has more cells than the header."))
    members.check(details)
    # A lone remark, such as "Total: 30", lands in whichever column comes first.
    is_remark = set(details) == {"student_id"} and not re.fullmatch(r"\S*\d\S*", entry.learner)
    is_total = _TOTAL.fullmatch(" ".join(entry.row.cells))
    if is_remark or is_total or not any(key in details for key in members.KEYS):
        raise Refusal(422, "no-id", N_("This row has no student id, login or e-mail address."))
    for key in members.KEYS:
        if _ROUNDED.fullmatch(details.get(key, "")):
            message = N_("Excel has rounded this id to %(value)s. Format its column as text.")
            raise Refusal(422, "rounded-id", message, value=details[key])
