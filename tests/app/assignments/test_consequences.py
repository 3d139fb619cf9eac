"""A change that takes something from learners, or opens a solution, says so first."""

import pytest

from tests.app.assignments.filling import alert, asked, form_in, reply
from tests.app.assignments.homework import in_days
from tests.app.assignments.test_assigned_work import own_copy, sees_solution

PAST = "has already passed"
FALLS = "grade will fall: 1."
SHUT_OUT = "no longer be able to hand in an exercise: 2."
DELETED = "deleted for good: 1."


def says(answer, *parts):
    notices = asked(answer)
    return len(notices) == len(parts) and all(map(str.__contains__, notices, parts))


@pytest.mark.both_databases
def test_a_mistyped_year_changes_nothing_until_it_is_agreed_to(homework):
    before, staff = homework.stored(), homework.staff
    question = homework.form().send(due_at="2020-03-01T23:59", title="Mistyped")
    assert says(question, "2020-03-01 23:59 (UTC)", FALLS, SHUT_OUT, "will open at once: 2.")
    back = reply(staff, question, "declined")
    assert alert(back) == "Nothing was changed." and form_in(staff, back)["title"] == "Mistyped"
    assert (homework.stored(), homework.marks()) == (before, [10])
    assert not sees_solution(homework.bob)

    assert says(reply(staff, form_in(staff, back).send()))
    assert homework.marks() == [None] and sees_solution(homework.bob)
    assert "so it does not count" in homework.ada.get(homework.course.pages).text


@pytest.mark.parametrize(
    ("typed", "notices"),
    [
        ({"title": "Week 2", "due_at": 9, "attempt_limit": "", "points-softmax": "20"}, []),
        ({"late_days": "2", "late_penalty": "50", "solutions_open": "never"}, []),
        ({"due_at": 1}, ["less time: 2."]),
        ({"due_at": -4, "late_days": "9", "late_penalty": "5"}, [PAST, FALLS, "less time: 2."]),
        ({"opens_at": 1}, [SHUT_OUT]),
        ({"attempt_limit": "1"}, ["hand in an exercise: 1.", "fewer attempts left: 1."]),
        ({"points-softmax": "5"}, [FALLS]),
        ({"solutions_open": "on_pass"}, ["will open at once: 1."]),
        ({"due_at": ""}, ["will open at once: 1."]),
    ],
)
def test_an_edit_says_what_it_takes_and_from_how_many(homework, typed, notices):
    typed = {name: in_days(to) if isinstance(to, int) else to for name, to in typed.items()}
    assert says(homework.form().send(typed), *notices)


def test_a_higher_penalty_and_another_attempt_counting_are_measured_too(homework):
    homework.change(due_at=in_days(-4), late_days=9, late_penalty=0.1)
    assert says(homework.form().send(late_penalty="20"), FALLS, "more for late work: 2.")
    homework.record(homework.ada, "failed")
    assert says(homework.form().send(counts="last"), FALLS)


@pytest.mark.both_databases
def test_removing_an_exercise_or_the_assignment_counts_the_grades_that_go(homework):
    swap = homework.form().send(
        exercise=(slug := own_copy(homework.course)), **{f"points-{slug}": 1}
    )
    assert says(swap, DELETED, SHUT_OUT)  # The copy holds the same solution back.
    question = homework.form("/delete").send()
    assert says(question, DELETED, SHUT_OUT, "will open at once: 1.")
    assert homework.marks() == [10]
    assert says(reply(homework.staff, question)) and homework.marks() == []


def test_a_new_assignment_that_is_over_already_asks_even_with_no_learners(site, homework):
    typed = {"title": "Week 2", "exercise": "softmax", "due_at": "2020-03-01T23:59"}
    empty = type(homework.course).at(site)
    assert says(
        form_in(empty.join("instructor"), f"{empty.pages}/assignments/new").send(typed), PAST
    )
    homework.api.delete(f"/api/v1{homework.page}", params={"discard_grades": True})
    new = form_in(homework.staff, f"{homework.course.pages}/assignments/new")
    assert says(new.send(typed), PAST, "will open at once: 1.")  # Ada could read it before.


@pytest.mark.both_databases
def test_taking_an_extension_back_says_whose_mark_falls_and_who_gets_the_solution(homework):
    homework.change(due_at=in_days(-5))
    homework.extend(homework.ada, due_at=in_days(1))
    question = homework.form("/withdraw").send()
    assert says(question, FALLS, "hand in an exercise: 1.", "will open at once: 2.")
    assert homework.marks() == [10]
    assert says(reply(homework.staff, question)) and homework.marks() == [None]


def test_agreeing_to_one_thing_is_not_agreeing_to_what_has_become_true_since(homework):
    question = homework.form().send({"points-softmax": "5"})
    homework.record(homework.bob)
    assert says(reply(homework.staff, question), "grade will fall: 2.")


def test_lifting_an_override_says_how_far_the_grade_falls(homework):
    homework.record(homework.bob, "failed")
    cell = f"{homework.course.pages}/gradebook/{homework.task.id}/{homework.bob.person_id}"
    page = form_in(homework.staff, cell).send(points="8,25", comment="On paper")
    assert "The learner reads this comment" in page.text
    question = form_in(homework.staff, page).send(lift="true")
    assert says(question, "will fall from 8.25 to 0") and homework.marks() == [10, 8.25]
    assert says(reply(homework.staff, question)) and homework.marks() == [10, 0]


def test_a_year_too_many_and_a_second_assignment_of_one_title_ask_too(homework):
    assert says(homework.form().send(due_at=in_days(367)), "more than nine months away")
    staff, address = homework.staff, f"{homework.course.pages}/assignments/new"
    typed = {"title": "Lab 2", "exercise": "softmax", "points-softmax": "10"}
    assert says(staff.post(address, data=typed))
    assert says(staff.post(address, data=typed), "already has an assignment called “Lab 2”")
