"""A mark that a teacher sets in the LMS is neither hidden nor overwritten in silence."""

import pytest

from tests.app.classes import Class
from tests.app.lti.linked import linked_at
from tests.app.lti.platform_courses import AGS
from tests.app.lti.platform_http import forms_in, require
from tests.app.lti.questions import agree, asked
from tests.app.sites import GLOBAL_MAX, RIGHT, eventually


@pytest.fixture
def in_moodle(site, moodle):
    with linked_at(site, moodle) as found:
        yield found


def edit(linked, user, points):
    linked.link.columns[0].edit(linked.lms, user, points)


def resend(teacher, linked):
    [delivery] = linked.settled()
    return teacher.post(f"/courses/{linked.id}/lms/resend", data={"delivery_id": delivery["id"]})


@pytest.mark.parametrize("kept", [20, 30], ids=["another-mark", "our-old-mark"])
def test_a_grade_that_moodle_takes_and_does_not_show_is_not_called_delivered(in_moodle, kept):
    linked, ada = in_moodle, in_moodle.joined()
    linked.give(ada, 3)
    linked.settled()
    linked.link.columns[0].marks[ada.sub].share = kept / 100
    linked.link.columns[0].marks[ada.sub].is_overridden = True
    linked.give(ada, 8)
    [delivery] = linked.settled()
    assert (delivery["state"], delivery["lms_points"]) == ("superseded", kept / 10)
    assert "Overridden" in delivery["reason"]


def test_resend_leaves_a_teachers_mark_and_replacing_it_asks_first(site, in_canvas):
    linked, ada = in_canvas, in_canvas.joined()
    linked.give(ada, 5)
    linked.settled()
    edit(linked, ada, 25)
    with Class(site, linked.id).join("instructor") as teacher:
        resend(teacher, linked)
        assert (linked.states(), linked.link.grade(ada)) == (["superseded"], 25)
        question = resend(teacher, linked)
        assert "gave Ada Lovelace in the LMS: 2.5 / 10" in asked(question)
        assert linked.states() == ["superseded"]
        agree(teacher, question)
    assert (linked.states(), linked.link.grade(ada)) == (["delivered"], 50)


def test_resending_all_leaves_a_mark_that_was_typed_in_the_meantime(in_canvas):
    linked, ada = in_canvas, in_canvas.joined()
    linked.link.columns[0].is_published = False
    linked.give(ada, 5)
    assert linked.states() == ["failed"]
    linked.link.columns[0].is_published = True
    edit(linked, ada, 25)
    linked.resend()
    assert (linked.states(), linked.link.grade(ada)) == (["superseded"], 25)


def test_resend_asks_first_where_the_lms_cannot_be_read(site, in_canvas):
    in_canvas.lms.tool.scopes.remove(AGS + "result.readonly")
    in_canvas.give(in_canvas.joined(), 5)
    assert in_canvas.states() == ["delivered"]
    with Class(site, in_canvas.id).join("instructor") as teacher:
        assert "may be replaced. Grades to send: 1" in asked(resend(teacher, in_canvas))


def test_an_lms_whose_results_are_broken_still_gets_grades(in_canvas):
    in_canvas.lms.before = lambda request: require(not request.path.endswith("/results"), "", 500)
    in_canvas.give(ada := in_canvas.joined(), 5)
    assert (in_canvas.states(), in_canvas.link.grade(ada)) == (["delivered"], 50)


def test_new_work_replaces_a_lower_mark_but_not_a_higher_one(site, in_canvas):
    linked = in_canvas
    missing, on_paper = linked.joined(), linked.joined()
    edit(linked, missing, 0)
    edit(linked, on_paper, 99)
    linked.hand_in(site, missing, RIGHT)
    linked.hand_in(site, on_paper, GLOBAL_MAX)
    assert linked.states() == ["delivered", "superseded"]
    assert (linked.link.grade(missing), linked.link.grade(on_paper)) == (100, 99)

    edit(linked, missing, 50)
    linked.change_assignment(tasks=[{"exercise": "softmax", "points": 20}])
    assert (linked.states(), linked.link.grade(missing)) == (["superseded"] * 2, 50)
    linked.give(on_paper, 2)
    assert (linked.states()[1], linked.link.grade(on_paper)) == ("delivered", 10)


@pytest.mark.both_databases
def test_the_page_finds_a_mark_that_was_changed_after_delivery_and_its_undoing(
    site, in_canvas, clock
):
    linked = in_canvas
    linked.lms.page_size = 1
    ada, bob = linked.joined(), linked.joined(name="Bob B")
    for user in (ada, bob):
        linked.give(user, 5)
    linked.settled()
    edit(linked, bob, 90)
    with Class(site, linked.id).join("assistant") as staff:
        page = f"/courses/{linked.id}/lms"
        assert "Looking for marks" in staff.get(page).text
        eventually(lambda: "The LMS has 9 / 10." in staff.get(page).text)
        assert linked.states() == ["delivered", "superseded"]
        assert "Looking for marks" not in staff.get(page).text
        assert not [form for form in forms_in(staff.get(page)) if "resend" in form.action]

        del linked.link.columns[0].marks[bob.sub]
        clock.advance(minutes=2)
        staff.get(page)
        eventually(lambda: linked.link.grade(bob) == 50)
