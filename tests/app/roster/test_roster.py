import io
import zipfile

import pytest
from openpyxl import Workbook
from sqlalchemy import event

from tests.app.classes import Class

PEOPLE = [("Ayşe Işık", "00421"), ("İlker Çağlar", "00422")]
TURKISH = (
    "Sıra;Öğrenci No;ADI;SOYADI;Not\r\n1;00421;Ayşe;Işık;85,5\r\n2;00422;İlker;Çağlar;70,25\r\n"
)
MOODLE = """"First name","Last name","ID number","Email address",Groups
Ayşe,Işık,00421,ayse@example.edu,"A, B"
İlker,Çağlar,00422,ilker@example.edu,
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Homework (12),Final Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Işık, Ayşe",7,00421,ayse@example.edu,A,EX,90.5
"Çağlar, İlker",8,00422,ilker,A,N/A,80
"Student, Test",9,,5f3a9c,A,,
"""


def workbook():
    book, file = Workbook(), io.BytesIO()
    for row in (["Sınıf listesi"], [], ["Öğrenci No", "Adı Soyadı"], [421, "Ayşe Işık"]):
        book.active.append(row)
    book.active["A4"].number_format = "00000"
    book.active.append(["00422", "İlker Çağlar"])
    book.save(file)
    return file.getvalue()


FILES = {
    "windows-1254": TURKISH.encode("cp1254"),
    "byte-order mark": TURKISH.encode("utf-8-sig"),
    "unicode text": TURKISH.replace(";", "\t").encode("utf-16"),
    "sep line": f"sep=;\r\n{TURKISH}".encode("cp1254"),
    "title and gaps": f"BİL 401, Güz\r\n;;;;\r\n\r\n{TURKISH}\r\n;;;;\r\n".encode("cp1254"),
    "no header": TURKISH.partition("\n")[2].encode(),
    "unknown header": "Matrikel;Vorname;Nachname\n00421;Ayşe;Işık\n00422;İlker;Çağlar".encode(),
    "ids as decimals": "id,name\n00421.0,Ayşe Işık\n00422.0,İlker Çağlar".encode(),
    "moodle": MOODLE.encode(),
    "canvas": CANVAS.encode(),
    "xlsx": workbook(),
}


@pytest.fixture
def course(site):
    return Class.at(site)


def send(api, course, content, **params):
    return api.post(f"{course.api}/roster", content=content, params=params)


def listed(api, course, *fields):
    items = api.get(f"{course.api}/members").json()["items"]
    return [tuple(item[field] for field in fields or ("name", "student_id")) for item in items]


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_people_spelt_rightly_and_only_once(api, course, kind):
    preview = send(api, course, FILES[kind], preview=True).json()
    assert (preview["added"], preview["errors"], listed(api, course)) == (2, [], [])
    assert send(api, course, FILES[kind]).json() == {**preview, "preview": False}
    assert send(api, course, FILES[kind]).json()["unchanged"] == 2
    assert listed(api, course) == PEOPLE


@pytest.mark.both_databases
def test_a_later_file_adds_details_whatever_the_case_of_an_address(api, course):
    send(api, course, "email\nAYSE@Example.edu\n")
    report = send(api, course, MOODLE).json()
    assert (report["added"], report["updated"]) == (1, 1)
    assert listed(api, course) == PEOPLE


def test_bad_rows_are_named_by_line_and_the_rest_are_imported(api, course):
    send(api, course, "id,email\n7,old@x.edu")
    rows = ["Ad Soyad;No;E-posta;Öğrenci No", "A;1;a@x.edu;1", "B;2;b at x;2", "C;3;;", ""]
    rows += ["D;4;A@X.EDU;4", "E;5;;2,02E+11", "F;6;old@x.edu;8", "G;7;g@x.edu;9;more"]
    report = send(api, course, "\n".join(rows)).json()
    assert {error["line"]: error["code"] for error in report["errors"]} == {
        3: "bad-email", 4: "no-id", 6: "repeated", 7: "rounded-id", 8: "conflict", 9: "extra-cells",
    }  # fmt: skip
    assert listed(api, course) == [("7", "7"), ("A", "1")]


def test_a_wrong_guess_can_be_corrected(api, course):
    file = "wer,kürzel\nAyşe Işık,ai\n"
    assert send(api, course, file).json()["code"] == "no-id-column"
    send(api, course, file, header_line=1, columns=["name", "login"])
    assert listed(api, course, "name", "login") == [("Ayşe Işık", "ai")]


@pytest.mark.both_databases
def test_importing_again_neither_restores_nor_demotes_anyone(api, course):
    send(api, course, MOODLE)
    first, second = (f"{course.api}/members/{id}" for (id,) in listed(api, course, "id"))
    api.delete(first)
    api.patch(second, json={"role": "assistant"})
    send(api, course, MOODLE)
    assert listed(api, course, "is_active", "role") == [(False, "learner"), (True, "assistant")]


def test_a_tokens_roster_and_its_submissions_meet_in_one_person(api, course):
    earlier = api.submit(learner="00421").json()["id"]
    send(api, course, MOODLE)
    later = api.submit(learner="00422").json()["id"]
    exports = [api.get(f"/api/v1/people/{id}/data") for (id,) in listed(api, course, "person_id")]
    assert [export.json()["submissions"][0]["id"] for export in exports] == [earlier, later]


@pytest.mark.both_databases
def test_files_of_no_use_are_refused_with_their_cause(api, course):
    bomb = io.BytesIO(workbook())
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(41 * 2**20))
    for content, code in [
        (b"", "empty-roster"),
        (bytes(range(256)) * 9, "unreadable-roster"),
        (workbook()[:900], "unreadable-roster"),
        ('name,id\n"Ali,1\nVeli,2\n', "broken-csv"),
        (bomb.getvalue(), "roster-too-large"),
        ("id\n" + "1\n" * 50_001, "roster-too-large"),
        (bytes(10 * 2**20 + 1), "body-too-large"),
    ]:
        assert send(api, course, content).json()["code"] == code
    assert listed(api, course) == []


def test_a_roster_may_pass_the_usual_body_limit_and_is_compared_in_a_few_queries(site, api, course):
    file = "id,name,note\n" + "".join(f"{n},Ada,{'x' * 1000}\n" for n in range(2000))
    assert send(api, course, file).json()["added"] == 2000
    statements = []

    def note(connection, cursor, statement, *rest):
        statements.append(statement)

    event.listen(site.service.database.engine, "before_cursor_execute", note)
    try:
        assert send(api, course, file).json()["unchanged"] == 2000
    finally:
        event.remove(site.service.database.engine, "before_cursor_execute", note)
    assert len([text for text in statements if "members" in text or "people" in text]) < 10


@pytest.mark.parametrize("footer", ["Total,,843,,", "GENEL TOPLAM:,,2,,"])
def test_a_row_of_totals_is_nobody(site, api, footer):
    content = f"{MOODLE}Total,Kaya,00423,total@example.edu,\n{footer}\n"
    report = api.post(f"{Class.at(site).api}/roster", content=content.encode()).json()
    assert (report["added"], [error["code"] for error in report["errors"]]) == (3, ["no-id"])
