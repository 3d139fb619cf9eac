"""A CSV or XLSX file as rows of text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple
from zipfile import ZipFile

from app.core.errors import N_, Refusal
from app.core.text import tidy
from grader.text import decode

MAX_BYTES = 10 * 2**20
MAX_ROWS = 50_000
MAX_PREAMBLE_ROWS = 30
MAX_UNPACKED_BYTES = 40 * 2**20
MAX_COLUMNS = 64  # Later ones are left unread: an LMS puts people's details before their marks.
_EXCEL_ROWS = 2**20
_SAMPLE_CHARACTERS = 8192

# openpyxl warns of styles and extensions that it would drop on saving, and we never save.
warnings.filterwarnings("ignore", module="openpyxl")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Up to the last one that is not empty."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read(content: bytes) -> list[Row]:
    """The rows that are not empty. Raises Refusal."""
    if len(content) > MAX_BYTES:
        raise too_large()
    rows = _workbook(content) if content.startswith(b"PK\x03\x04") else _filled(_text(content))
    if not rows:
        raise Refusal(422, "empty-roster", N_("The file is empty."))
    return rows


def too_large() -> Refusal:
    message = N_("A roster has at most 10 MiB and 50,000 rows, and an XLSX 40 MiB unpacked.")
    return Refusal(413, "roster-too-large", message)


def _filled(lines: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = []
    for line, raw in lines:
        cells = [cell and tidy(cell) for cell in raw[:MAX_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
        if len(rows) > MAX_ROWS + MAX_PREAMBLE_ROWS:
            raise too_large()
    return rows


def _text(content: bytes) -> Iterator[tuple[int, list[str]]]:
    try:
        text = decode(content)
    except ValueError as error:
        raise _unreadable() from error
    if "\0" in text:
        raise _unreadable()
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter(text)
    # Strict, or a quotation mark that is never closed would swallow the people after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        message = N_("Line %(line)s has a quotation mark that is not closed, or a very long cell.")
        raise Refusal(422, "broken-csv", message, line=line) from error


def _delimiter(text: str) -> str:
    from clevercsv import Detector  # Slow to import, and most servers never read a roster.

    # Titles and empty lines hold no delimiter, and in a short list they would outvote the rows.
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    sample = "\n".join(line for line in lines if re.search("[,;\t]", line))
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t"]) if sample else None
    return (dialect and dialect.delimiter) or max(",;\t", key=sample.count)


def _workbook(content: bytes) -> list[Row]:
    # Slow to import, since it brings NumPy.
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    try:
        with ZipFile(io.BytesIO(content)) as archive:
            # zipfile never unpacks more than an entry declares, so the sum can be trusted.
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise too_large()
        options = {"read_only": True, "data_only": True, "keep_links": False}
        with closing(load_workbook(io.BytesIO(content), **options)) as book:
            sheet = next(sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            sheet.reset_dimensions()  # Some programs write them wrongly.
            return _filled(_lines(sheet))
    except Refusal:
        raise
    except Exception as error:  # A damaged file can fail in openpyxl in almost any way.
        raise _unreadable() from error


def _lines(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    previous = None
    for line, cells in enumerate(islice(sheet.iter_rows(max_col=MAX_COLUMNS), _EXCEL_ROWS), 1):
        if cells is not previous:  # One tuple stands for all of a gap, which may be a million rows.
            yield line, [_shown(cell) for cell in cells]
        previous = cells


def _shown(cell: Any) -> str:
    """An id that Excel holds as a number, with the leading zeros that its format shows."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0{1,20}", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _unreadable() -> Refusal:
    message = N_("This file cannot be read. Save it as CSV or as XLSX, with no password.")
    return Refusal(422, "unreadable-roster", message)
