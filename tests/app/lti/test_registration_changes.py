"""Editing a registration from a stale form, and deleting one."""

import pytest

from tests.app.lti.launching import FIXTURES, details_of, text_of
from tests.app.lti.linked import linked_at
from tests.app.lti.platform import running
from tests.app.lti.platform_courses import LTI
from tests.app.lti.platform_http import forms_in
from tests.app.lti.questions import agree, asked, seen_in
from tests.app.sites import PASSWORD

admin, canvas, either, moodle = FIXTURES
LISTING = "/api/v1/lms-registrations"


@pytest.fixture
def linked(site):
    with running("moodle") as lms, linked_at(site, lms) as found:
        yield found


def press_delete(admin, page):
    [form] = (form for form in forms_in(admin.get(page)) if form.action.endswith("/delete"))
    return form.send(admin)


def test_a_stale_form_keeps_what_launches_have_taught_and_asks_about_a_clash(
    moodle, admin, visitor
):
    first = details_of(moodle) | {"learns_deployments": "on"}
    admin.post(moodle.form, data=first)
    stale = first | {"seen": seen_in(admin.get(moodle.form))}
    course = moodle.course()
    moodle.launch(visitor, course.enrol(), course.link(), claims={LTI + "deployment_id": "77"})
    admin.post(moodle.form, data=stale | {"name": "Main campus"})
    saved = admin.get(moodle.form).text
    assert all(f'value="{each}"' in saved for each in ("3 77", moodle.url, "Main campus"))

    question = admin.post(moodle.form, data=stale | {"name": "Old campus"})
    assert "became “Main campus”. Yours, “Old campus”" in asked(question)
    agree(admin, question)
    assert 'value="Old campus"' in admin.get(moodle.form).text


def test_a_refusal_quotes_the_value_and_a_deleted_registrations_form_keeps_its_text(moodle, admin):
    typed = details_of(moodle) | {"name": "Typed with care"}
    assert "“aaa" in admin.post(moodle.form, data=typed | {"client_id": "a" * 501}).text
    agree(admin, press_delete(admin, moodle.form))
    for late in (admin.post(f"{moodle.form}/delete"), admin.post(moodle.form, data=typed)):
        assert (late.status_code, "no longer registered" in late.text) == (404, True)
    assert 'value="Typed with care"' in late.text and 'action="/admin/lms/new"' in late.text


@pytest.mark.both_databases
def test_deleting_says_what_goes_and_keeps_courses_people_and_grades(site, linked, admin, visitor):
    teacher, ada = linked.joined("instructor", "Tea Cher"), linked.course.enrol()
    linked.lms.launch(visitor, teacher, linked.course)
    linked.launch(ada, visitor)
    linked.synced()
    linked.link.columns[0].is_locked = True
    linked.give(ada, 7)
    id, path, seat = linked.id, linked.path, linked.seat(ada)

    question = press_delete(admin, f"/admin/lms/{linked.registration_id}")
    said = asked(question)
    assert "to the LMS: 1." in said and "link: 2." in said and "never will: 1." in said
    assert linked.api.get(f"{path}/lms").status_code == 200
    assert agree(admin, question).status_code == 303

    assert linked.api.get(f"{path}/lms").status_code == 404
    assert "Ada Lovelace" not in visitor.get("/").text
    assert [row["total"] for row in linked.api.get(f"{path}/gradebook").json()["items"]] == [7]
    login = {"iss": linked.lms.issuer, "client_id": linked.lms.client_id, "login_hint": "1"}
    assert text_of(visitor.post("/lti/login", data=login), "code") == "lti-unknown-platform"
    link = text_of(admin.post(f"/courses/{id}/people/{seat.id}/invitation"), "link")
    account = {"username": f"ada-{ada.sub}", "password": PASSWORD, "name": "Ada"}
    visitor.post(link, data=account | {"t": link.partition("t=")[2]})
    assert "Softmax" in visitor.get(f"/courses/{id}").text


def test_a_program_sees_what_would_go_and_must_say_that_it_means_it(linked):
    def listed():
        items = linked.api.get(LISTING, params={"limit": 100}).json()["items"]
        return [each for each in items if each["id"] == linked.registration_id]

    linked.joined()
    assert [(each["courses"], each["people"]) for each in listed()] == [(1, 1)]
    path = f"{LISTING}/{linked.registration_id}"
    assert linked.api.delete(path).json()["code"] == "has-courses"
    for status in (204, 404):
        assert linked.api.delete(path, params={"disconnect_courses": True}).status_code == status
    assert listed() == []
