"""Picking exercises, and what becomes of the links when a course is copied."""

import re

import pytest

from app.catalogue import offering
from grader.exercise import Exercise
from tests.app import sites
from tests.app.lti.launching import FIXTURES, SOFTMAX, framers_of, text_of
from tests.app.lti.platform_http import forms_in

admin, canvas, either, moodle = FIXTURES


def pick(lms, client, teacher, course, **choice):
    return forms_in(lms.launch(client, teacher, course))[0].send(client, **choice)


def land(lms, client, user, link):
    return client.get(lms.launch(client, user, link).headers["Location"])


def test_a_picked_exercise_becomes_a_link_with_a_column(either, visitor):
    course = either.course()
    answer = pick(either, visitor, course.enrol("instructor"), course, **SOFTMAX, points="25")
    assert framers_of(answer) == [either.url]
    assert "Added 1" in forms_in(answer)[0].send(visitor).text
    assert course.links[0].columns[0].maximum == 25
    assert land(either, visitor, course.enrol(), course.links[0]).url.path == "/exercises/softmax"


def test_cancelling_adds_nothing_and_a_bad_choice_is_asked_again(canvas, visitor):
    course = canvas.course()
    (form,) = forms_in(canvas.launch(visitor, course.enrol("instructor"), course))
    for choice in ({}, {"exercise": "none"}, SOFTMAX | {"points": "0"}, SOFTMAX | {"points": "²"}):
        assert form.send(visitor, **choice).status_code == 422
    assert form.send(visitor, **SOFTMAX, picker="guessed").status_code == 403
    assert "Added 0" in forms_in(form.send(visitor, cancel="true"))[0].send(visitor).text


def test_the_picker_is_not_for_learners_nor_for_places_that_take_no_links(moodle, visitor):
    course = moodle.course()
    assert text_of(moodle.launch(visitor, course.enrol(), course), "code") == "lti-may-not-pick"
    files = {"accept_types": ["file"]}
    answer = moodle.launch(visitor, course.enrol("instructor"), course, settings=files)
    assert text_of(answer, "code") == "lti-links-not-accepted"


def test_a_copied_course_is_a_new_one_whose_links_work(moodle, visitor):
    course = moodle.course()
    ada, link = course.enrol(), course.link(SOFTMAX)
    copied = moodle.course(copy_of=course).links[0]
    old, new = (land(moodle, visitor, ada, each).url for each in (link, copied))
    assert old.path == new.path and old.params["task"] != new.params["task"]


@pytest.fixture
def own(site, moodle, visitor):
    """A course, its teacher, and the slug of its own exercise, which the teacher has linked."""
    course = moodle.course()
    teacher = course.enrol("instructor")
    home = moodle.launch(visitor, teacher, course.link()).headers["Location"]
    id = int(re.fullmatch(r"/courses/(\d+)", home)[1])
    with site.service.database.write() as session:
        offering.make_current(session, Exercise.from_files(f"own-{id}", sites.SOFTMAX.files), id)
    course.links.clear()
    forms_in(pick(moodle, visitor, teacher, course, exercise=f"own-{id}"))[0].send(visitor)
    return course, teacher, f"own-{id}"


@pytest.mark.both_databases
def test_an_own_exercise_is_copied_when_someone_who_teaches_both_courses_opens_it(
    moodle, visitor, own
):
    course, teacher, slug = own
    assert slug in land(moodle, visitor, course.enrol(), course.links[0]).url.path
    copy = moodle.course(copy_of=course)
    copy.users.append(teacher)
    ada, link = copy.enrol(), copy.links[0]
    assert "Ask your instructor" in land(moodle, visitor, ada, link).text
    theirs = land(moodle, visitor, teacher, link).url.path
    page = land(moodle, visitor, ada, link)
    assert page.url.path == theirs != f"/exercises/{slug}" and "Counts for" in page.text
    assert visitor.get(f"/exercises/{slug}").status_code == 404


def test_naming_another_courses_exercise_gives_nothing_but_advice(moodle, visitor, own):
    *_, slug = own
    other = moodle.course()
    stranger = other.enrol("instructor")
    assert slug not in moodle.launch(visitor, stranger, other).text
    assert pick(moodle, visitor, stranger, other, exercise=slug).status_code == 422
    real, unreal = (
        land(moodle, visitor, stranger, other.link({"exercise": name})) for name in (slug, "own-0")
    )
    assert real.url == unreal.url and "import it here as “own”" in real.text
    assert visitor.get(f"/exercises/{slug}").status_code == 404
