"""A program that turns a workbook on its standard input into rows of text, as JSON.

A few kilobytes can make these parsers use any amount of memory and time, so they run in a process
that the kernel limits. It imports nothing of ndkata, which keeps it quick to start.
"""

import io
import json
import re
import resource
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html.parser import HTMLParser
from itertools import islice
from typing import Any

MAX_MEMORY_BYTES = 200 * 2**20
MAX_CPU_SECONDS = 30
MAX_CHARACTERS = 10_000_000
MAX_COLUMNS = 64  # Later ones are left unread: an LMS puts people's details before their marks.
MAX_LINES = 2**20  # Excel's own.
XLSX_START, XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Exit statuses. Any other failure is a limit: out of memory, Python can fail in any way at all.
TOO_MUCH_TEXT, TOO_MANY_LINES, UNREADABLE = 3, 4, 5

Lines = Iterable[tuple[int, list[str]]]
Sheets = Iterator[tuple[str, Lines]]


def _xlsx(content: bytes) -> Sheets:
    # openpyxl does without NumPy, whose threads alone would reserve more than our memory.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    def lines(sheet: Any) -> Lines:
        sheet.reset_dimensions()  # Some programs write them wrongly.
        previous = None
        for line, cells in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS), 1):
            if line > MAX_LINES:
                sys.exit(TOO_MANY_LINES)
            if cells is not previous:  # One tuple stands for a whole gap, of up to a million rows.
                yield (
                    line,
                    ["" if c.value is None else _shown(c.value, c.number_format) for c in cells],
                )
            previous = cells

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    return ((each.title, lines(each)) for each in book.worksheets if each.sheet_state == "visible")


def _xls(content: bytes) -> Sheets:
    import xlrd

    options = {"formatting_info": True, "ragged_rows": True, "logfile": sys.stderr}
    book = xlrd.open_workbook(file_contents=content, **options)

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _shown(cell.value, style and style.format_str)
        return str(cell.value) if cell.ctype == xlrd.XL_CELL_TEXT else ""

    def lines(sheet: Any) -> Lines:
        for line, cells in enumerate(sheet.get_rows(), 1):
            yield line, [shown(cell) for cell in cells[:MAX_COLUMNS]]

    return ((each.name, lines(each)) for each in book.sheets() if not each.visibility)


def _shown(value: object, number_format: str | None) -> str:
    """An id that Excel holds as a number gets the leading zeros that its format shows."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and number_format and re.fullmatch("0{1,20}", number_format):
        return str(value).zfill(len(number_format))
    return str(value)


class _Tables(HTMLParser):
    """Many registrars' "Excel file" is a web page, which Excel opens as one sheet."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.rows: list[list[str]] = [[]]
        self._span = 0  # Of the open cell.
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("tr", "td", "th"):
            self.handle_endtag(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            span = dict(attrs).get("colspan") or ""
            self._span = min(int(span), MAX_COLUMNS) if span.isdecimal() else 1
            self.rows[-1].append("")
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tr", "td", "th", "table"):
            self.rows[-1] += [""] * (self._span - 1)
            self._span = 0

    def handle_data(self, data: str) -> None:
        if self._span:
            self.rows[-1][-1] += data


def _html(content: bytes) -> Sheets:
    yield "", ((n, row[:MAX_COLUMNS]) for n, row in enumerate(_Tables(content.decode()).rows))


def _filled(lines: Lines) -> Lines:
    characters = 0
    for line, cells in lines:
        if length := sum(map(len, cells)):
            # A workbook stores a repeated text once, so the file's size says little of this.
            if (characters := characters + length) > MAX_CHARACTERS:
                sys.exit(TOO_MUCH_TEXT)
            while not cells[-1]:
                cells.pop()
            yield line, cells


def _main(max_rows: int, wanted: int) -> None:
    """Prints the names of the sheets that hold anything, and the rows of the wanted one."""
    limits = {"AS": MAX_MEMORY_BYTES, "CPU": MAX_CPU_SECONDS, "CORE": 0}
    for name, limit in limits.items():
        with suppress(ValueError):  # The host has a lower limit already.
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))
    content = sys.stdin.buffer.read()
    names: list[str] = []
    rows: Lines = []
    for name, lines in {XLSX_START: _xlsx, XLS_START: _xls}.get(content[:4], _html)(content):
        is_wanted = len(names) + 1 == wanted
        if found := list(islice(_filled(lines), max_rows if is_wanted else 1)):
            names.append(name[:100])
            rows = found if is_wanted else rows
    sys.stdout.buffer.write(json.dumps([names, rows], ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    try:
        _main(*map(int, sys.argv[1:]))
    except Exception as error:  # A damaged file can fail in almost any way.
        # openpyxl wraps errors, and expat and zlib have their own for a lack of memory.
        if re.search("memory|SystemError", repr([error, error.__context__]), re.IGNORECASE):
            raise
        sys.exit(UNREADABLE)
