import io
import re
from html import unescape

import pytest
import xlsxwriter

from tests.app.classes import Class
from tests.app.marking import in_file
from tests.app.roster.forms import Form


@pytest.fixture
def course(site):
    course = Class.at(site)
    with course.join("instructor") as course.teacher:
        yield course


def upload(course, content):
    content = content.encode() if isinstance(content, str) else content
    return course.teacher.post(f"{course.pages}/people/roster", files={"file": ("list", content)})


def form(course, page):
    return Form(course.teacher, page, "/import")


def rows(page, kind):
    """What the page says of each line in one of its lists."""
    listing = re.search(rf'<ul class="rows row-{kind}">(.*?)</ul>', page.text, re.DOTALL)
    items = re.findall(r"<strong>Row (\d+):</strong>(.*?)</li>", listing[1], re.DOTALL)
    return {int(line): unescape(text) for line, text in items}


def learners(api, course):
    items = api.get(f"{course.api}/members?role=learner&limit=200").json()["items"]
    return {item["student_id"]: item["name"] for item in items}


def test_every_row_that_is_odd_or_left_out_is_shown_however_far_down(course, api):
    lines = ["Sınıf listesi", "No;Ad Soyad;Rol"]
    lines += [f"{20240000 + n};Ada Kaya;Öğrenci" for n in range(130)]
    lines[90], lines[100] = "2024;Veli Can;Öğrenci", "20100001;Su Ak;Asistan"
    lines[110] = "20249999;Ay?e I??k;Öğrenci"
    page = upload(course, "\n".join([*lines, "Öğrenci Sayısı:;130"]))
    assert list(rows(page, "skips")) == [1]
    left_out, odd = rows(page, "errors"), rows(page, "doubts")
    assert (list(left_out), list(odd)) == ([101, 133], [91, 111])
    assert "“Asistan” is not a learner's" in left_out[101] and "Sayısı: | 130" in left_out[133]
    assert "unlike the others" in odd[91] and "Letters in the name" in odd[111]

    again = form(course, form(course, page).send(leave_out=91))
    assert again.fields["leave_out"] == ["91"]
    assert list(rows(again.send("previewed"), "errors")) == [91, 101, 133]
    assert len(found := learners(api, course)) == 128 and "2024" not in found


def test_past_a_thousand_rows_that_are_left_out_each_is_still_named(course):
    page = upload(course, "SID,name\n" + "1001,Ada\n" * 1004)
    assert "And these rows: 1003, 1004, 1005" in page.text


def test_one_wrong_correction_keeps_the_others(course, api):
    page = upload(course, "a,b,c,d\n1001,Ada,Kaya,Salı\n1002,Can,Öz,Salı")
    chosen = ["login", "last_name", "last_name", "section"]
    for button in (None, "previewed", "previewed"):
        page = form(course, page).send(button, columns=chosen)
        assert "Columns 2 (“b”) and 3 (“c”) have the same meaning" in page.text
        assert form(course, page).fields["columns"] == chosen
    assert learners(api, course) == {}


def test_another_header_row_is_guessed_from_afresh(course):
    page = upload(course, "Name,E-mail,Section\nVeli Can,v@x.edu,A\nNo,Kişi\n1001,Ada Kaya")
    page = form(course, page).send(header_line=3)
    assert form(course, page).fields["columns"] == ["student_id", "name"]


def test_a_workbook_opens_at_its_first_list_and_another_sheet_can_be_chosen(course, api):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Kapak").write(0, 0, "BİL 401")
        book.add_worksheet("Şube 1").write_row(0, 0, ["1001", "Ada Kaya"])
        book.add_worksheet("Şube 2").write_row(0, 0, ["Can Öz", "2001"])
    page = upload(course, file.getvalue())
    assert "has 3 sheets, and only “Şube 1” is read" in page.text
    page = form(course, page).send("previewed", sheet_number=3)
    assert learners(api, course) == {}
    form(course, page).send("previewed")
    assert learners(api, course) == {"2001": "Can Öz"}


def test_a_second_list_beside_the_first_is_pointed_out(course):
    page = upload(course, "Numara;Ad Soyad;Numara;Ad Soyad\n1001;Ada Kaya;1002;Can Öz")
    assert "Column 3 (“Numara”) may start a second list" in page.text


@pytest.mark.both_databases
def test_an_import_replaces_only_what_its_preview_showed(course, api):
    api.post(f"{course.api}/roster", content="id,name\n1001,Ada Kaya")
    first = form(course, upload(course, "id,name\n1001,Ada Kaya"))
    other_tab = form(course, upload(course, "id,name\n1002,Can Öz"))
    [seat] = api.get(f"{course.api}/members?role=learner").json()["items"]
    api.patch(f"{course.api}/members/{seat['id']}", json={"name": "Ada Demir"})
    assert other_tab.send("previewed").status_code == 200

    page = first.send("previewed")
    assert page.status_code == 409 and "Ada Demir → Ada Kaya" in rows(page, "changes")[2]
    assert learners(api, course)["1001"] == "Ada Demir"
    form(course, page).send("previewed")
    assert learners(api, course) == {"1001": "Ada Kaya", "1002": "Can Öz"}


def test_nobody_is_added_again_unseen_under_another_id(course, api):
    api.post(f"{course.api}/roster", content="id,name\n00421,Ada Kaya\n10000000146,Can Öz")
    page = upload(course, "id,name\n421,Ada Kaya\n422,Can Öz")
    assert "Excel drops leading zeros" in rows(page, "errors")[2]
    assert "in the course already" in rows(page, "doubts")[3]


def test_a_token_is_told_the_id_by_which_it_knows_someone(course, api):
    api.post(f"{course.api}/roster", content="email\nada@x.edu")
    report = api.post(f"{course.api}/roster", content="SID,email\n1001,ada@x.edu").json()
    assert [row["learner"] for row in report["rows"]] == ["ada@x.edu"]


def test_a_changed_name_is_new_in_the_moodle_and_canvas_files(course, api):
    api.post(f"{course.api}/roster", content="id,first name,last name\n1001,Ada,Kaya")
    api.post(f"{course.api}/roster", content="id,name\n1001,Ada Nur Demir")
    course.join(name="Can van Dam", first_name="Kaan", last_name="van Dam").close()
    course.join(name="Su Ak", first_name="Su", last_name="Er").close()  # As an old import left it.
    moodle, canvas = (
        in_file(api.get(f"{course.api}/gradebook.csv?format={to}")) for to in ("moodle", "canvas")
    )
    names = [["Ada Nur", "Demir"], ["Can", "van Dam"], ["Su", "Ak"]]
    assert [row[:2] for row in moodle[1:]] == names
    assert [row[0] for row in canvas[2:]] == [f"{last}, {first}" for first, last in names]
