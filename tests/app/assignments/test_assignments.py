"""Staff plan assignments and give extensions, in pages and the API."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from app.models.base import now
from tests.app.assignments.test_assigned_work import hand_in, points_of
from tests.app.browsing import PHONE, assert_accessible, button, write
from tests.app.classes import Class
from tests.app.sites import RIGHT

FORM = {"title": "Week 1", "exercise": "softmax", "points-softmax": "7,5"}
PLAN = {"title": "Week 1", "tasks": [{"exercise": "softmax", "points": 10}]}


@pytest.fixture
def course(site):
    return Class.at(site, time_zone="Europe/Berlin")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"due_at": "2030-03-31T02:30"}, "skip 2030-03-31 02:30"),
        ({"due_at": "2030-10-27T02:30"}, "show 2030-10-27 02:30 twice"),
        ({"due_at": "soon"}, "hours and minutes"),
        ({"due_at": "2030-05-01"}, "hours and minutes"),
        ({"due_at": "9999-12-31T23:59"}, "The year must be"),
        ({"due_at": "2030-01-01T10:00", "opens_at": "2030-01-02T10:00"}, "after the opening"),
        ({"points-softmax": "nan"}, "between 0.01 and 10,000 points"),
        ({"late_penalty": "10"}, "needs late days"),
        ({"attempt_limit": "0"}, "The attempt limit is"),
        ({"exercise": []}, "Tick between"),
    ],
)
def test_a_bad_plan_gets_a_message_and_keeps_what_was_typed(course, api, typed, message):
    answer = course.join("instructor").post(f"{course.pages}/assignments/new", data=FORM | typed)
    assert answer.status_code == 422
    assert message in answer.text and 'value="Week 1"' in answer.text
    assert api.get(f"{course.api}/assignments").json()["items"] == []


@pytest.mark.both_databases
def test_every_change_works_the_grades_out_again(course, api):
    ada, task = course.join(), course.assign()
    hand_in(ada)
    here = f"{course.api}/assignments/{task.assignment_id}"
    late = {"due_at": (now() - timedelta(hours=30)).isoformat(), "late_days": 3}
    changed = api.put(here, json=PLAN | late | {"late_penalty": 0.25}).json()
    assert changed["tasks"][0]["id"] == task.id
    assert points_of(course, ada, task) == 5

    extension = f"{here}/extensions/{ada.member_id}"
    assert api.put(extension, json={"due_at": "2001-01-01T00:00"}).status_code == 422
    assert api.put(extension, json={"due_at": "2100-01-01T00:00"}).status_code == 200
    assert points_of(course, ada, task) == 10
    assert api.get(f"{here}/extensions").json()["items"][0]["due_at"] == "2099-12-31T23:00:00Z"
    assert api.delete(extension).status_code == 204
    assert points_of(course, ada, task) == 5


@pytest.mark.both_databases
def test_deleting_asks_first_and_keeps_the_submissions(course, api):
    ada, task = course.join(), course.assign()
    report = hand_in(ada).url.path
    here = f"{course.api}/assignments/{task.assignment_id}"
    assert api.delete(here).json()["code"] == "has-grades"
    assert api.delete(here, params={"discard_grades": True}).status_code == 204
    assert api.get(here).status_code == 404
    assert "shifted = logits" in ada.get(report).text


def test_an_assignment_goes_from_the_form_to_a_grade_in_a_browser(site, course, new_page):
    ada = course.join(name="Ada Işık")
    staff = new_page(site, course.join("instructor"), expected=["409"], viewport=PHONE)
    staff.goto(course.pages)
    staff.get_by_role("link", name="New assignment").click()
    staff.get_by_label("Title").fill("Week 1")
    staff.get_by_role("checkbox").check()
    staff.get_by_label("Due time").fill("2100-03-01T23:59")
    staff.get_by_label("Attempt limit").fill("1")
    assert_accessible(staff)
    button(staff, "Save assignment").click()
    expect(staff.locator("#consequences")).to_contain_text("Check its year")
    button(staff, "Go ahead").click()

    page = new_page(site, ada, expected=["409"])
    page.goto("/")
    page.get_by_role("link", name="Week 1").click()
    assert_accessible(page)
    page.locator(".tasks a").click()
    expect(page.locator("#terms")).to_contain_text("Attempts left: 1")
    write(page, "def softmax(logits): return logits")
    button(page, "Submit").click()
    expect(page.locator("#terms")).to_contain_text("Attempts left: 0")
    write(page, RIGHT)
    button(page, "Submit").click()
    expect(page.locator("#trouble")).to_contain_text("no attempts left")

    staff.get_by_label("Learner").select_option(label="Ada Işık")
    staff.get_by_label("Extra attempts").fill("1")
    button(staff, "Grant extension").click()
    expect(button(staff, "Take back")).to_be_visible()
    assert_accessible(staff)
    button(page, "Submit").click()
    expect(page.locator("#heading")).to_contain_text("Solved")
    page.goto(course.pages)
    expect(page.locator(".tasks")).to_contain_text("10 / 10")
