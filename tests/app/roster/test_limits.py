"""Small files that would take a great deal to read."""

import io
import random
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from tests.app.classes import Class

SHEET = "xl/worksheets/sheet1.xml"


def workbook(rows=(("id",), ("1001",))):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for y, row in enumerate(rows):
            sheet.write_row(y, 0, row)
    return file.getvalue()


def altered(old, new):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook())) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        assert old in source.read(SHEET)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def one_wide_row(noise_bytes):
    noise = random.Random(0).randbytes(noise_bytes).hex().encode()
    return altered(b"</sheetData>", b"<row>%b%b</row></sheetData>" % (noise, b'<c s="0"/>' * 10**6))


COSTLY = {
    "one long text in many cells": (lambda: workbook([["ş x" * 10_000] * 30] * 100), "10 million"),
    "a zip bomb": (lambda: one_wide_row(0), "100 times its size"),
    "one that packs less well": (lambda: one_wide_row(200_000), "200 MiB of memory"),
    "a row far below the last": (lambda: altered(b'<row r="2"', b'<row r="999999999"'), "50,000"),
    "a very wide row": (lambda: b"ab," * 10**6, "100,000 characters"),
    "a row of many lines": (lambda: b'"a\n",' * 10**5, "100,000 characters"),
    "empty lines": (lambda: b"id" + b"\n" * 2**21, "50,000 rows"),
}


@pytest.mark.parametrize("kind", COSTLY)
def test_a_costly_file_is_refused_by_its_limit_and_takes_little_of_the_servers_memory(
    site, api, kind
):
    make, limit = COSTLY[kind]
    address, content = f"{Class.at(site).api}/roster", make()
    api.post(address, content="id,name\n1,Ada")  # Imports are not the file's cost.
    tracemalloc.start()
    try:
        answer = api.post(address, content=content)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert limit in answer.json()["detail"] and peak_bytes < 50 * 2**20


def test_a_workbook_that_claims_every_cell_is_read_for_what_it_holds(site, api):
    content = altered(b'ref="A1:A2"', b'ref="A1:XFD1048576"')
    assert api.post(f"{Class.at(site).api}/roster", content=content).json()["added"] == 1
