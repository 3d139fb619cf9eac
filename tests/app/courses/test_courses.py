import csv
import re
import secrets
from contextlib import closing

import pytest

from tests.app.classes import Class
from tests.app.sites import PASSWORD


@pytest.fixture
def course(site):
    return Class.at(site)


@pytest.fixture
def instructor(course):
    with closing(course.join("instructor")) as client:
        yield client


def new_account():
    return {"username": f"u-{secrets.token_hex(4)}", "password": PASSWORD, "name": "Ada Öz"}


def people(api, course):
    return api.get(f"{course.api}/members").json()["items"]


def enrol(api, course, learner="42", **details):
    return api.post(f"{course.api}/members", json={"learner": learner, **details}).json()


def link_from(instructor, course, member, kind="invitation"):
    page = instructor.post(f"{course.pages}/people/{member['id']}/{kind}")
    found = re.search(r'id="link">(.*?)<', page.text)
    return found and found[1]


@pytest.mark.both_databases
def test_only_those_who_may_teach_start_a_course_and_they_instruct_it(api, learner):
    form = {"title": "Örüntü <b>tanıma</b>", "time_zone": "Europe/Istanbul"}
    assert learner.post("/courses", data=form).status_code == 403
    [person] = api.get("/api/v1/people", params={"q": learner.username}).json()["items"]
    api.patch(f"/api/v1/people/{person['id']}", json={"may_teach": True})
    assert learner.post("/courses", data={**form, "time_zone": "Mars"}).status_code == 422
    home = learner.post("/courses", data=form, follow_redirects=False).headers["Location"]
    assert "Örüntü &lt;b&gt;" in learner.get("/courses").text
    assert [m["role"] for m in api.get(f"/api/v1{home}/members").json()["items"]] == ["instructor"]


@pytest.mark.both_databases
def test_a_join_link_makes_an_account_while_sign_up_is_closed(api, course, visitor, learner):
    old = api.post(f"{course.api}/join-link").json()["join_link"]
    link = api.post(f"{course.api}/join-link").json()["join_link"]
    assert visitor.get("/sign-up").status_code == 403
    assert visitor.post(old, data=new_account()).status_code == 404
    assert visitor.post(link, data=new_account()).headers["Location"] == course.pages
    visitor.post(link)
    [member] = people(api, course)
    assert (member["name"], member["role"]) == ("Ada Öz", "learner")
    api.delete(f"{course.api}/members/{member['id']}")
    assert visitor.post(link).status_code == 403
    api.delete(f"{course.api}/join-link")
    assert learner.post(link).status_code == 404


@pytest.mark.both_databases
def test_a_course_keeps_an_instructor_who_can_sign_in(api, course, instructor):
    own = f"{course.api}/members/{instructor.member_id}"
    enrol(api, course, role="instructor")
    for answer in (
        api.delete(own),
        api.patch(own, json={"role": "assistant"}),
        api.delete(f"/api/v1/people/{instructor.person_id}"),
    ):
        assert answer.json()["code"] == "last-instructor"
    with course.join("instructor"):
        assert api.delete(own).status_code == 204
    assert instructor.get(f"{course.pages}/people").status_code == 404
    api.patch(own, json={"is_active": True})
    assert instructor.get(f"{course.pages}/people").status_code == 200


def test_a_member_is_not_reached_through_another_course(site, api, course, instructor):
    stranger = enrol(api, Class.at(site))
    for action in ("", "/active", "/invitation", "/reset-link"):
        form = {"name": "x", "role": "learner", "is_active": 0}
        answer = instructor.post(f"{course.pages}/people/{stranger['id']}{action}", data=form)
        assert answer.status_code == 404


@pytest.mark.both_databases
def test_downloaded_invitations_hold_no_formula_and_work_once(
    site, api, course, instructor, visitor
):
    enrol(api, course, name="=1+1")
    files = [instructor.post(f"{course.pages}/people/invitations.csv") for _ in range(2)]
    first, second = (list(csv.reader(file.text.splitlines()))[1:] for file in files)
    assert [row[0] for row in first] == ["'=1+1"]
    taken = {"username": instructor.username, "password": "another password"}
    assert visitor.post(first[0][-1], data=taken).status_code == 409
    account = new_account()
    assert visitor.post(first[0][-1], data=account).status_code == 303
    assert people(api, course)[1]["username"] == account["username"]
    with site.visitor() as other:
        assert [other.get(rows[0][-1]).status_code for rows in (first, second)] == [404, 404]
    assert link_from(instructor, course, people(api, course)[1]) is None


@pytest.mark.both_databases
def test_someone_signed_in_takes_the_seat_with_its_work(api, course, instructor):
    member = enrol(api, course, name="Ayşe Işık", student_id="42")
    submitted = api.submit(learner="42").json()["id"]
    link = link_from(instructor, course, member)
    assert instructor.post(link).status_code == 409
    with course.join() as learner:
        assert learner.post(link, follow_redirects=False).status_code == 303
    seats = [(m["person_id"], m["student_id"], m["learner"]) for m in people(api, course)]
    assert seats[1:] == [(learner.person_id, "42", "42")]
    data = api.get(f"/api/v1/people/{learner.person_id}/data").json()
    assert [row["id"] for row in data["submissions"]] == [submitted]
    assert link_from(instructor, course, member, "reset-link") is None


def test_an_instructors_invitation_never_opens_another_course(
    site, api, course, instructor, visitor
):
    member = enrol(api, course)
    link = link_from(instructor, course, member)
    enrol(api, Class.at(site), role="instructor")
    assert visitor.get(link).status_code == 404
    assert link_from(instructor, course, member) is None
    link = api.post(f"{course.api}/members/{member['id']}/invitation").json()["link"]
    assert visitor.get(link).status_code == 200


@pytest.mark.parametrize("gain", ["course", "teaching", "role"])
def test_an_instructor_resets_only_an_account_that_opens_nothing_else(
    site, api, course, instructor, visitor, gain
):
    member = enrol(api, course)
    visitor.post(link_from(instructor, course, member), data=new_account())
    link = link_from(instructor, course, member, "reset-link")
    assert visitor.get(link).status_code == 200
    if gain == "course":
        enrol(api, Class.at(site))
    elif gain == "teaching":
        api.patch(f"/api/v1/people/{member['person_id']}", json={"may_teach": True})
    else:
        api.patch(f"{course.api}/members/{member['id']}", json={"role": "assistant"})
    assert visitor.post(link, data={"password": "another password"}).status_code == 404
    assert link_from(instructor, course, member, "reset-link") is None
