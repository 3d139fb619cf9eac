"""A course's forms, sent after something has changed in another tab."""

import pytest

from tests.app.classes import Class
from tests.app.roster.forms import Form


@pytest.fixture
def course(site):
    course = Class.at(site)
    with course.join("instructor") as course.teacher:
        yield course


def settings_form(course, action="/settings"):
    return Form(course.teacher, course.teacher.get(f"{course.pages}/settings"), action)


@pytest.mark.both_databases
def test_stale_settings_keep_a_newer_change_and_ask_before_replacing_one(course, api):
    def stored():
        return [api.get(course.api).json()[name] for name in ("title", "time_zone")]

    first, second = settings_form(course), settings_form(course)
    api.patch(course.api, json={"title": "Newer"})
    first.send(time_zone="Europe/Berlin")
    assert stored() == ["Newer", "Europe/Berlin"]

    question = Form(course.teacher, second.send(title="Mine"))
    assert "agreed" in question.buttons and stored()[0] == "Newer"
    back = Form(course.teacher, question.send("declined"), "/settings")
    assert back.fields["title"] == ["Mine"]
    Form(course.teacher, back.send()).send("agreed")
    assert stored() == ["Mine", "Europe/Berlin"]


def test_an_empty_title_is_refused_in_the_forms_words_and_the_rest_is_kept(course):
    refused = settings_form(course).send(title=" ", time_zone="Europe/Berlin")
    assert "“Course title” needs 1 to 200 characters" in refused.text
    assert Form(course.teacher, refused, "/settings").fields["time_zone"] == ["Europe/Berlin"]


def test_a_stale_page_asks_before_it_ends_a_newer_join_link_or_opens_a_closed_course(course, api):
    stale = settings_form(course, "/join-link")
    link = api.post(f"{course.api}/join-link").json()["join_link"]
    question = stale.send("on")
    assert "would stop working" in question.text
    assert api.get(course.api).json()["join_link"] == link
    Form(course.teacher, question).send("agreed")
    assert api.get(course.api).json()["join_link"] not in (link, None)

    stale = settings_form(course, "/join-link")
    api.delete(f"{course.api}/join-link")
    assert "opens the course again" in stale.send(on=1).text
    assert api.get(course.api).json()["join_link"] is None


def test_an_invitation_does_not_go_to_whoever_has_signed_in_since(course, api, visitor, learner):
    api.post(f"{course.api}/roster", content="id,name\n1001,Ada Kaya")
    [seat] = api.get(f"{course.api}/members?role=learner").json()["items"]
    link = api.post(f"{course.api}/members/{seat['id']}/invitation").json()["link"]
    answer = Form(learner, visitor.get(link)).send(username="ada")
    assert answer.status_code == 409 and f"You will join as {learner.username}" in answer.text
    assert visitor.get(link).status_code == 200
