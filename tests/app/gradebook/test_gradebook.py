import io
import re
from contextlib import ExitStack
from datetime import timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from app.core import spreadsheets
from app.models.base import now
from app.web.pages import gradebook
from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.classes import Class
from tests.app.marking import DOUBLE, NOTHING, hand_in, in_file, on_screen, publish
from tests.app.sites import GLOBAL_MAX, RIGHT

TURKISH = {"Accept-Language": "tr"}


@pytest.fixture(scope="module")
def course(shared_site):
    """Ada has full marks, Can a zero, and Işıl was late; Zeki has done nothing."""
    course = Class.at(shared_site)
    with ExitStack() as clients:

        def join(*role, **details):
            return clients.enter_context(course.join(*role, **details))

        course.assistant = join("assistant", name="Assistant")
        course.ada = join(name="Ada Yılmaz", email="ada@example.edu", student_id="007", section="A")
        course.can = join(name="Can Öz", first_name="Can", last_name="Öz", canvas_id="42")
        course.late = join(name="Işıl Şen", section="A")
        course.zeki = join(name="Zeki", email="=1+1", section="@B")
        join(name="Left the course", is_active=False)
        due_at = now()
        policy = {"due_at": due_at, "late_days": 2, "late_penalty": 0.15}
        course.task = course.assign(publish(course), **policy)
        course.second = course.assign(points=0.1, title="=Lab")
        before = due_at - timedelta(hours=1)
        hand_in(course, course.task, course.ada, DOUBLE, before)
        hand_in(course, course.task, course.can, NOTHING, before)
        hand_in(course, course.task, course.late, DOUBLE)
        course.wrong = hand_in(course, course.second, course.ada, GLOBAL_MAX)
        course.right = hand_in(course, course.second, course.ada, RIGHT)
        yield course


def test_every_file_equals_the_screen_where_zero_is_not_blank_and_tenths_add_up(course, api):
    screen = on_screen(course.assistant.get(f"{course.pages}/gradebook").text)
    assert screen == [["10", "0.1", "10.1"], ["0", "", "0"], ["8.5", "", "8.5"], ["", "", ""]]

    def table(format):
        return in_file(api.get(f"{course.api}/gradebook.csv", params={"format": format}))

    assert [row[4:] for row in table("plain")[1:]] == screen
    assert [row[5:] for row in table("moodle")[1:]] == screen
    assert [row[5:] for row in table("canvas")[2:]] == [row[:-1] for row in screen]
    numbers = [[float(cell) if cell else None for cell in row] for row in screen]
    sheet = openpyxl.load_workbook(io.BytesIO(api.get(f"{course.api}/gradebook.xlsx").content))
    assert [list(row[4:]) for row in sheet.active.values][1:] == numbers
    rows = api.get(f"{course.api}/gradebook").json()["items"]
    assert [[*row["points"], row["total"]] for row in rows] == numbers

    file = course.assistant.get(f"{course.pages}/gradebook.csv?format=turkish-excel")
    turkish = on_screen(course.assistant.get(f"{course.pages}/gradebook", headers=TURKISH).text)
    assert file.content.startswith(b"\xef\xbb\xbf") and turkish[2][0] == "8,5"
    assert [row[4:] for row in in_file(file, ";")[1:]] == turkish


def test_canvas_gets_the_columns_that_it_matches_people_on(course, api):
    head, possible, ada, can, *_ = in_file(api.get(f"{course.api}/gradebook.csv?format=canvas"))
    assert head[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert possible == ["    Points Possible", "", "", "", "", "10", "0.1"]
    assert ada[:5] == ["Yılmaz, Ada", "", "007", "ada@example.edu", "A"]
    assert can[:2] == ["Öz, Can", "42"]


@pytest.mark.both_databases
def test_learners_are_listed_before_there_is_any_assignment(site, api):
    course = Class.at(site)
    course.join(name="Ayşe", email="a@example.edu", student_id="01").close()
    rows = in_file(api.get(f"{course.api}/gradebook.csv"))
    assert rows[1:] == [["Ayşe", "a@example.edu", "01", "", ""]]


def test_no_exported_text_is_a_formula(course, api):
    for format in ("plain", "moodle", "canvas"):
        rows = in_file(api.get(f"{course.api}/gradebook.csv?format={format}"))
        assert "'=1+1" in rows[-1]
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]
    book = openpyxl.load_workbook(io.BytesIO(api.get(f"{course.api}/gradebook.xlsx").content))
    assert [(book.active[at].value, book.active[at].data_type) for at in ("B5", "C2")] == [
        ("=1+1", "s"),
        ("007", "s"),
    ]


@given(st.lists(st.text('=+-@,;\t\r\n" a'), max_size=3))
def test_a_csv_holds_no_formula_whichever_separator_its_reader_expects(row):
    for dialect in (spreadsheets.LMS, spreadsheets.TURKISH_EXCEL):
        text = spreadsheets.csv_bytes([row], dialect).decode("utf-8-sig")
        assert not re.search(r'(^|[,;\t\r\n])[\s"]*[=+@-]', text)


@pytest.mark.both_databases
def test_search_sections_and_pages_narrow_the_grid_and_its_files(course, monkeypatch):
    def names(**params):
        html = course.assistant.get(f"{course.pages}/gradebook", params=params).text
        return re.findall(r'class="name">(\w+)', html)

    assert names(q="ISIL") == ["Işıl"] and names(q="007") == ["Ada"] and names(q="\0%") == []
    assert names(section="A") == ["Ada", "Işıl"]
    assert len(in_file(course.assistant.get(f"{course.pages}/gradebook.csv?section=A"))) == 3
    monkeypatch.setattr(gradebook, "PAGE_SIZE", 3)
    assert (names(), names(start=3)) == (["Ada", "Can", "Işıl"], ["Zeki"])


def test_an_override_is_recorded_and_can_be_lifted(course, api):
    key = f"{course.task.id}/{course.can.person_id}"
    address, record = f"{course.pages}/gradebook/{key}", f"{course.api}/grades/{key}/overrides"
    for points in ("", "nan", "-1", "1,000", "10.5"):
        refused = course.assistant.post(address, data={"points": points, "comment": "Kept <b>"})
        assert refused.status_code == 422 and "Kept &lt;b&gt;" in refused.text
    assert api.post(record, json={"points": 1, "comment": " "}).status_code == 422

    course.assistant.post(address, data={"points": "7,25", "comment": "Shown in the lab"})
    assert in_file(api.get(f"{course.api}/gradebook.csv"))[2][4] == "7.25"
    assert api.post(record, json={"points": None}).status_code == 201
    assert api.post(record, json={"points": None}).status_code == 409
    assert in_file(api.get(f"{course.api}/gradebook.csv"))[2][4] == "0"
    lifted, made = api.get(record).json()["items"]
    assert (lifted["points"], lifted["made_by"]) == (None, "test")
    assert (made["comment"], made["made_by"]) == ("Shown in the lab", course.assistant.username)


@pytest.mark.both_databases
def test_the_api_filters_and_pages_grades_and_submissions(course, api):
    def everything(name, **params):
        items, cursor = [], ""
        while cursor is not None:
            page = api.get(f"{course.api}/{name}", params={**params, "limit": 1, "cursor": cursor})
            items, cursor = items + page.json()["items"], page.json()["next"]
        return items

    assert [grade["points"] for grade in everything("grades")] == [10, 0, 8.5, 0.1]
    assert len(everything("grades", person_id=course.ada.person_id)) == 2
    assert len(everything("grades", assignment_id=course.second.assignment_id)) == 1
    assert len(everything("submissions")) == 5
    for wanted, ids in (
        ({"exercise": "softmax"}, [course.right, course.wrong]),
        ({"mistake": "global-max"}, [course.wrong]),
        ({"task_id": course.second.id, "status": "passed"}, [course.right]),
    ):
        assert [each["id"] for each in everything("submissions", **wanted)] == ids
    assert api.get(f"{course.api}/submissions/{course.wrong}").json()["code"] == GLOBAL_MAX


@pytest.mark.both_databases
def test_one_courses_work_cannot_be_reached_through_another(course, site, api):
    other = Class.at(site)
    key = f"{course.second.id}/{course.ada.person_id}"
    with other.join("instructor") as instructor, other.join() as learner:
        own = f"{other.pages}/gradebook/{other.assign().id}"
        answers = [
            instructor.get(f"{other.pages}/gradebook/{key}"),
            instructor.post(f"{other.pages}/gradebook/{key}", data={"points": 0, "comment": "x"}),
            instructor.get(f"{own}/{course.ada.person_id}"),
            instructor.get(f"{own}/{learner.person_id}?attempt={course.right}"),
            instructor.post(f"{other.pages}/exercises/double-{course.id}/regrade"),
            api.get(f"{other.api}/submissions/{course.right}"),
        ]
    assert {answer.status_code for answer in answers} == {404}
    assert api.get(f"{other.api}/grades").json()["items"] == []
    assert course.ada.get(f"{course.pages}/gradebook.csv").status_code == 403


def test_a_cell_opens_onto_each_attempts_code_and_report(course, site, new_page):
    page = new_page(site, course.assistant, viewport=PHONE)
    page.goto(f"{course.pages}/gradebook")
    expect(page.get_by_role("img", name="Late")).to_have_count(1)
    assert_accessible(page)
    page.get_by_role("link", name="0.1", exact=True).click()
    expect(page.locator(".report.status-passed")).to_be_visible()
    page.get_by_role("link", name="Attempt 1").click()
    expect(page.locator("[data-mistake=global-max]")).to_be_visible()
    expect(page.locator(".source")).to_contain_text("logits.max()")
    page.get_by_label("Points, out of").fill("0,05")
    page.get_by_label("Comment").fill("Copied")
    button(page, "Save the override").click()
    expect(page.locator(".counted")).to_contain_text("0.05")
    assert_accessible(page)
    button(page, "Lift the override").click()
    expect(page.locator(".counted strong")).to_have_text("0.1")
