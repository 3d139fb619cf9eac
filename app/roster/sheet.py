"""A CSV file or a workbook as rows of text."""

import csv
import io
import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from app.core.errors import N_, Refusal
from app.core.text import tidy
from app.roster import workbook
from app.roster.values import ID
from grader.text import decode

MAX_BYTES = 10 * 2**20
MAX_ROWS = 50_000
MAX_PREAMBLE_ROWS = 30
MAX_UNPACKED_BYTES = 40 * 2**20
MAX_ROW_CHARACTERS = 100_000
_MAX_FILLED_ROWS = MAX_ROWS + MAX_PREAMBLE_ROWS
_SAMPLE_CHARACTERS = 8192
_NAME = r"[^\W\d][^\d@:]*?"
_ID_AND_NAME = re.compile(
    rf"(?:\d{{1,3}}[.)]? )?(?:({ID.pattern})(?: -)? ({_NAME})|({_NAME})(?: -)? ({ID.pattern}))"
)
_WORKBOOKS_AT_ONCE = threading.BoundedSemaphore(2)


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Up to the last one that is not empty."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    rows: list[Row]
    """Those that are not empty."""
    names: list[str]
    """Of all the visible sheets that hold anything, if it is in a workbook."""
    number: int = 1
    """Its place among them."""


def read(content: bytes, number: int = 1) -> Sheet:
    """Raises Refusal."""
    if len(content) > MAX_BYTES:
        raise too_large()
    if content.startswith(workbook.XLSX_START):
        _check_unpacked_size(content)
    if content.startswith((workbook.XLSX_START, workbook.XLS_START)):
        sheet = _workbook(content, number)
    elif re.match(r"\s*<(!|\??[a-z]+[\s>])", text := _text(content), re.IGNORECASE):
        sheet = _workbook(text.encode(), 1)
        if not sheet.rows:
            raise _unreadable()
    else:
        sheet = Sheet(_parted(_filled(_records(text))), [])
    if sheet.names and number > len(sheet.names):
        raise Refusal(422, "no-such-sheet", N_("The workbook has no such sheet."))
    if not sheet.rows:
        raise Refusal(422, "empty-roster", N_("The file is empty."))
    return sheet


def too_large() -> Refusal:
    return _over(N_("A roster has at most 10 MiB and 50,000 rows, and an XLSX 40 MiB unpacked."))


def _over(message: str, **params: object) -> Refusal:
    return Refusal(413, "roster-too-large", message, headers=None, **params)


def _unreadable() -> Refusal:
    message = N_("This file cannot be read. Save it as CSV or as XLSX, with no password.")
    return Refusal(422, "unreadable-roster", message)


def _filled(lines: workbook.Lines) -> list[Row]:
    rows = []
    tidied = lru_cache(2**16)(tidy)  # Equal cells share one string.
    for line, raw in lines:
        cells = [cell and tidied(cell) for cell in raw[: workbook.MAX_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
        if len(rows) > _MAX_FILLED_ROWS:
            raise too_large()
    return rows


def _parted(rows: list[Row]) -> list[Row]:
    """A list that is pasted from a PDF or a message has only a space between an id and a name."""
    if any(len(row.cells) > 1 for row in rows):
        return rows
    parts = [_ID_AND_NAME.fullmatch(row.cells[0][:300]) for row in rows]
    if 2 * parts.count(None) >= len(rows):
        return rows
    return [
        Row(row.line, list(filter(None, found.groups()))) if found else row
        for row, found in zip(rows, parts, strict=True)
    ]


def _text(content: bytes) -> str:
    try:
        text = decode(content)
    except ValueError as error:
        raise _unreadable() from error
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise _unreadable()
    return text


def _records(text: str) -> workbook.Lines:
    if text.count("\n") > workbook.MAX_LINES:
        raise too_large()
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter(text)
    line, length = 1, 0

    def lines() -> Iterator[str]:
        """Measured on the way in, since a row takes far more memory as cells than as text."""
        nonlocal length
        for each in io.StringIO(text):
            if (length := length + len(each)) > MAX_ROW_CHARACTERS:
                message = N_(
                    "Row %(line)s is longer than 100,000 characters, or has a quotation mark that "
                    "is not closed."
                )
                raise Refusal(422, "broken-csv", message, line=line)
            yield each

    # Strict, or a quotation mark that is never closed would swallow the people after it.
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cells):
                yield line, cells
            line, length = reader.line_num + 1, 0
    except csv.Error as error:
        message = N_("Row %(line)s has a quotation mark that is not closed, or text after one.")
        raise Refusal(422, "broken-csv", message, line=line) from error


def _delimiter(text: str) -> str:
    from clevercsv import Detector  # Slow to import, and few runs read a roster.

    # Titles and empty lines hold no delimiter, and in a short list they would outvote the rows.
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    sample = "\n".join(line for line in lines if re.search("[,;\t]", line))
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t"]) if sample else None
    return (dialect and dialect.delimiter) or max(",;\t", key=sample.count)


def _check_unpacked_size(content: bytes) -> None:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
    except (BadZipFile, ValueError, NotImplementedError) as error:
        raise _unreadable() from error
    # zipfile never unpacks more than a part declares, so these sizes can be trusted.
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise too_large()
    # Real lists pack to a tenth or a twentieth.
    if any(part.file_size > max(2**21, 100 * part.compress_size) for part in parts):
        raise _over(N_("This workbook unpacks to over 100 times its size. Save the list as CSV."))


def _workbook(content: bytes, number: int) -> Sheet:
    command = [sys.executable, "-P", workbook.__file__, str(_MAX_FILLED_ROWS + 1), str(number)]
    with _WORKBOOKS_AT_ONCE:
        done = subprocess.run(
            command, input=content, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    if done.returncode == workbook.TOO_MANY_LINES:
        raise too_large()
    if done.returncode == workbook.TOO_MUCH_TEXT:
        raise _over(N_("A roster's cells hold at most 10 million characters in all."))
    if done.returncode == workbook.UNREADABLE:
        raise _unreadable()
    if done.returncode:
        message = N_(
            "Reading this workbook takes more than %(memory)s MiB of memory or %(time)s seconds. "
            "Save the list as CSV."
        )
        raise _over(message, memory=workbook.MAX_MEMORY_BYTES >> 20, time=workbook.MAX_CPU_SECONDS)
    names, lines = json.loads(done.stdout)
    return Sheet(_filled(lines), names, number)
