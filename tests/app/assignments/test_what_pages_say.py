"""The assignment and gradebook pages say what happened, and to which exercise."""

import re

import pytest

from tests.app.assignments.filling import alert
from tests.app.assignments.test_assigned_work import hand_in, own_copy
from tests.app.classes import Class


@pytest.mark.both_databases
def test_what_we_failed_to_grade_was_handed_in(homework):
    bob, course = homework.bob, homework.course
    homework.record(bob, "internal")
    page = bob.get(course.pages).text
    assert "Handed in, but we failed to grade" in page and "Not handed in" not in page
    assert "Handed in: 1 of 1" in bob.get("/").text
    assert "2 / 2" in homework.staff.get(course.pages).text
    cell = f"{course.pages}/gradebook/{homework.task.id}/{bob.person_id}"
    assert "Handed in, but we failed to grade" in homework.staff.get(cell).text
    homework.record(bob)
    assert "we failed to grade" not in bob.get(course.pages).text


def test_earlier_practice_is_not_handed_in_and_the_learner_is_told_how_to(site):
    course = Class.at(site)
    hand_in(ada := course.join())
    course.assign()
    page = ada.get(course.pages).text
    assert "Not handed in" in page and "Open it and submit to hand it in" in page
    assert "0 / 1" in course.join("assistant").get(course.pages).text


def test_a_courses_copy_is_told_from_its_original_wherever_both_are_listed(homework):
    course, slug = homework.course, own_copy(homework.course)
    homework.change(tasks=[{"exercise": "softmax"}, {"exercise": slug}])
    staff = [course.pages, homework.page, f"{homework.page}/edit", f"{course.pages}/gradebook"]
    for page in homework.ada.get(course.pages), *map(homework.staff.get, staff):
        assert len(re.findall("This course(?:'|&#39;)s own", page.text)) == 1, page.url


def test_a_refusal_names_the_exercise_in_the_readers_language(homework):
    homework.staff.headers["Accept-Language"] = "tr"
    answer = homework.form().send({"points-softmax": "0"})
    assert re.match("“.*[Ss]oftmax.*” için 0,01 ile 10.000 arasında", alert(answer))
