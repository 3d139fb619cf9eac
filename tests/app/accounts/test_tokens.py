"""Tokens' limits, and the sign-in links that they issue."""

from datetime import timedelta

import pytest

from app.models.base import now
from app.models.people import Person
from tests.app.browsing import assert_accessible, button, editor
from tests.app.callers import V1, enrol, items, made, narrowed, post, problem
from tests.app.classes import Class
from tests.app.sites import RIGHT, Client, run, serving


def in_days(days):
    return (now() + timedelta(days=days)).isoformat()


def link_for(api, learner="ada", **more):
    return post(api, "/sign-in-links", learner=learner, exercise="softmax", **more)


def adopt(site, api, person_id):
    """As importing a roster does to someone who is in the course already."""
    with site.service.database.write() as session:
        person = session.get(Person, person_id)
        person.token_id, person.external_id = api.id, "ada"


@pytest.mark.both_databases
def test_rotation_keeps_a_tokens_learners_and_ends_its_secret_and_links(site, api, visitor):
    with narrowed(api) as old:
        first, link = old.submit().json(), link_for(old).json()["link"]
        with Client(site.url, made(api, f"/tokens/{old.id}/rotate")["token"]) as new:
            assert new.submit().json()["person_id"] == first["person_id"]
        assert problem(old.submit()) == (401, "bad-token")
    assert visitor.post(link).status_code == 404


@pytest.mark.both_databases
def test_an_expired_token_comes_back_only_with_a_new_expiry(site, api, clock):
    with narrowed(api, expires_at=in_days(1)) as old:
        clock.advance(days=2)
        assert problem(old.submit()) == (401, "expired-token")
    assert problem(post(api, f"/tokens/{old.id}/rotate")) == (422, "bad-expiry")
    secret = made(api, f"/tokens/{old.id}/rotate", expires_at=in_days(3))["token"]
    with Client(site.url, secret) as new:
        assert new.submit().status_code == 201


def test_no_token_mints_a_stronger_one(site, api):
    course, refused = Class.at(site), (403, "stronger-token")
    with narrowed(api, expires_at=in_days(1)) as brief, narrowed(api) as lasting:
        assert made(brief, "/tokens", name="child")["expires_at"]
        assert problem(post(brief, "/tokens", name="child", expires_at=in_days(2))) == refused
        assert problem(post(brief, f"/tokens/{lasting.id}/rotate")) == refused
        assert problem(post(brief, f"/tokens/{brief.id}/rotate", expires_at=in_days(2))) == refused
        assert brief.get(f"{V1}/tokens").status_code == 200
    with narrowed(api, scopes=["members:write"]) as clerk:
        seat = f"{course.api}/members/{enrol(clerk, course)['id']}"
        assert problem(clerk.patch(seat, json={"role": "instructor"})) == (403, "missing-scope")
    assert post(api, "/tokens", name="x", scopes=["admin"], course_id=course.id).status_code == 422
    assert post(api, "/tokens", name="x", scope=["grades:read"]).status_code == 422


@pytest.mark.both_databases
def test_a_tied_token_stays_inside_its_course_even_with_a_shared_learner(site, api):
    ours, theirs = Class.at(site), Class.at(site)
    other_task = theirs.assign(due_at=now() + timedelta(days=1))
    with narrowed(api, course_id=ours.id) as tied, theirs.join() as ada:
        adopt(site, tied, ada.person_id)
        enrol(tied, ours)
        elsewhere = ada.post("/exercises/softmax", data={"code": RIGHT}).url.path.split("/")[-1]
        assert problem(tied.fetch(elsewhere)) == (404, "no-such-submission")
        assert problem(tied.submit()) == problem(link_for(tied)) == (403, "outside-course")
        task = ours.assign()
        assert tied.submit().json()["task_id"] == task.id
        body = {"exercise": "softmax", "code": RIGHT, "learner": "ada", "task_id": other_task.id}
        assert problem(post(tied, "/submissions", **body)) == (404, "no-such-task")
        assert [each["task_id"] for each in items(tied, "/submissions")] == [task.id]
        assert [each["course_id"] for each in items(tied, "/grades/changes")] == [ours.id]
        assert tied.get(f"{V1}/grades/changes?course_id={theirs.id}").status_code == 404
        assert [each["id"] for each in items(tied, "/courses")] == [ours.id]
        assert post(tied, "/courses", title="Another").status_code == 403


def test_the_command_line_narrows_and_rotates_a_token(tmp_path, grader):
    old = run(tmp_path, "token", "create", "lms", "--scope", "exercises:read", "--days", "7").stdout
    new = run(tmp_path, "token", "rotate", "1").stdout
    with serving(tmp_path, grader) as site, Client(site.url, new.strip()) as api:
        assert items(api, "/exercises")
        assert problem(api.submit()) == (403, "missing-scope")
        assert api.submit(headers={"Authorization": f"Bearer {old.strip()}"}).status_code == 401


def test_an_administrator_narrows_and_rotates_a_token_on_its_page(site, api, new_page):
    course = Class.at(site)
    with course.join() as root:
        api.patch(f"{V1}/people/{root.person_id}", json={"is_administrator": True})
        page = new_page(site, root)
    page.goto("/admin/tokens")
    page.get_by_label("What is the token for?").fill("Our LMS")
    page.get_by_label("grades:read").check()
    page.get_by_label("Courses it can reach").select_option(str(course.id))
    button(page, "Create a token").click()
    old = page.locator("#new-token").inner_text()
    assert_accessible(page)
    page.locator(".tokens li").last.locator("summary").first.click()
    button(page, "Replace the secret").click()
    new = page.locator("#new-token", has_not_text=old).inner_text()
    token = items(api, "/tokens")[-1]
    assert (token["scopes"], token["course_id"]) == (["grades:read"], course.id)
    with Client(site.url, new) as lms:
        assert lms.get(f"{course.api}/grades").status_code == 200


def test_a_link_survives_previews_and_then_signs_in_once(site, api, visitor, new_page):
    course = Class.at(site)
    task = course.assign()
    enrol(api, course)
    link = link_for(api, task_id=task.id).json()["link"]
    visitor.head(link)
    assert "set-cookie" not in visitor.get(link).raise_for_status().headers
    scanner, page = new_page(site), new_page(site)
    scanner.goto(link, wait_until="networkidle")
    page.goto(link)
    assert_accessible(page)
    button(page, "Open the exercise").click()
    editor(page).wait_for()
    assert page.url.endswith(f"/exercises/softmax?task={task.id}")
    page.request.post(page.url, form={"code": RIGHT})
    assert [each["task_id"] for each in items(api, "/submissions", learner="ada")] == [task.id]
    assert visitor.post(link).status_code == 404


def test_a_link_ends_with_its_time_or_its_token(api, visitor, clock):
    with narrowed(api) as lms:
        revoked, late = link_for(lms).json()["link"], link_for(api).json()["link"]
    api.delete(f"{V1}/tokens/{lms.id}")
    assert visitor.post(revoked).status_code == 404
    clock.advance(seconds=301)
    assert visitor.post(late).status_code == 404


@pytest.mark.parametrize("right", ["assistant", "instructor", "may_teach", "is_administrator"])
def test_a_link_never_signs_in_staff_even_if_promoted_since(site, api, visitor, right):
    course = Class.at(site)
    with narrowed(api) as lms, course.join() as ada:
        adopt(site, lms, ada.person_id)
        link = link_for(lms).json()["link"]
        if "_" in right:
            api.patch(f"{V1}/people/{ada.person_id}", json={right: True})
        else:
            api.patch(f"{course.api}/members/{ada.member_id}", json={"role": right})
        assert problem(link_for(lms)) == (403, "not-a-learner")
    refused = visitor.post(link)
    assert (refused.status_code, refused.cookies) == (403, {})


def test_too_many_links_for_one_learner_are_refused_with_a_time_to_wait(api, clock):
    clock.stop()
    *granted, refused = (link_for(api) for _ in range(31))
    assert {answer.status_code for answer in granted} == {201}
    assert (problem(refused), refused.headers["Retry-After"]) == ((429, "too-many-links"), "60")
