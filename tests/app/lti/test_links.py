"""A link's due time, and what becomes of its work when it is given another exercise."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from app.lti.claims import DUE_VARIABLES
from app.models.assignments import Assignment, Extension
from app.models.base import now
from tests.app import marking
from tests.app.classes import Class
from tests.app.lti.linked import linked_at
from tests.app.sites import RIGHT

EARLY, USUAL, LATE = (datetime(2090, 3, day, tzinfo=UTC) for day in (1, 8, 15))


@pytest.fixture
def linked(site, canvas):
    with linked_at(site, canvas) as found:
        found.link.custom |= DUE_VARIABLES
        yield found


def assignments(linked):
    query = select(Assignment).filter_by(course_id=linked.id).order_by(Assignment.id)
    with linked.database.read() as session:
        return session.scalars(query).all()


def dates(linked):
    """The class's, and the extensions by person."""
    assignment = assignments(linked)[0]
    query = select(Extension.person_id, Extension.due_at).filter_by(assignment_id=assignment.id)
    with linked.database.read() as session:
        return assignment.due_at, dict(session.execute(query).all())


@pytest.mark.parametrize("next_to_come", [["instructor"], ["learner", "learner"]])
def test_a_first_visitors_own_due_time_stays_their_own(linked, next_to_come):
    ada = linked.course.enrol()
    linked.link.due_at, linked.link.own_due_at = USUAL, {ada: LATE}
    linked.launch(ada)
    assert (dates(linked), assignments(linked)[0].solutions_open) == ((None, {}), "never")
    for role in next_to_come:
        linked.joined(role)
    assert dates(linked) == (USUAL, {linked.person_id(ada): LATE})
    [assignment] = assignments(linked)
    assert (assignment.solutions_open, assignment.late_days) == ("after_close", 365)

    linked.link.own_due_at.clear()
    linked.launch(ada)
    assert dates(linked) == (USUAL, {})


def test_where_the_class_has_no_due_time_one_learners_holds_nothing_back(linked):
    linked.joined()
    linked.link.own_due_at = {(ada := linked.course.enrol()): LATE}
    linked.launch(ada)
    assert (dates(linked), assignments(linked)[0].solutions_open) == ((None, {}), "after_close")


@pytest.mark.both_databases
def test_learners_correct_the_latest_time_that_an_older_link_tells_staff(linked):
    del linked.link.custom["class_due"]
    ada = linked.course.enrol()
    linked.link.due_at, linked.link.own_due_at = USUAL, {ada: LATE}
    teacher = linked.joined("instructor")
    for user in (ada, linked.course.enrol(), linked.course.enrol(), teacher):
        linked.launch(user)
    assert dates(linked) == (USUAL, {linked.person_id(ada): LATE})


def test_the_time_follows_the_lms_when_it_moves_there_and_otherwise_stays_as_set_here(linked):
    linked.link.due_at = EARLY
    teacher, _, _ = linked.joined("instructor"), linked.joined(), linked.joined()
    linked.change_assignment(due_at=LATE.isoformat())
    linked.launch(teacher)
    assert dates(linked) == (LATE, {})
    for linked.link.due_at, wanted in [(USUAL, USUAL), (USUAL.replace(2009), USUAL), (None, None)]:
        linked.launch(teacher)
        assert dates(linked) == (wanted, {})


def test_picking_again_before_any_work_leaves_one_assignment_with_its_terms(site, linked):
    teacher = linked.joined("instructor")
    linked.change_assignment(attempt_limit=3)
    slug = marking.publish(Class(site, linked.id))
    linked.link.custom["exercise"], linked.link.title = slug, "Double"
    linked.launch(teacher)
    [only] = linked.api.get(f"{linked.path}/assignments").json()["items"]
    assert (only["title"], only["attempt_limit"]) == ("Double", 3)
    assert [task["exercise"] for task in only["tasks"]] == [slug]


@pytest.mark.both_databases
@pytest.mark.parametrize("is_late", [False, True])
def test_picking_again_closes_the_old_work_and_picking_it_back_restores_it(
    site, linked, visitor, is_late
):
    def total():
        return linked.api.get(f"{linked.path}/gradebook").json()["items"][0]["total"]

    ada, earned = linked.joined(), 7.5 if is_late else 10
    due = now() - timedelta(days=3, seconds=-600) if is_late else USUAL
    linked.change_assignment(due_at=due.isoformat(), late_days=9, late_penalty=0.25)
    linked.hand_in(site, ada, RIGHT, due + timedelta(hours=1) if is_late else None)
    linked.settled()
    first = linked.task_id
    linked.link.custom["exercise"] = marking.publish(Class(site, linked.id))
    linked.launch(ada, visitor)
    assert [each.title for each in assignments(linked)] == ["Softmax", "Softmax (softmax)"]
    assert (total(), linked.deliveries()) == (earned, [])
    assert "Counts for" not in visitor.get(f"/exercises/softmax?task={first}").text
    with Class(site, linked.id).join("assistant") as staff:
        assert "Softmax (softmax)</a>" in staff.get(f"/courses/{linked.id}/lms").text

    linked.link.custom["exercise"] = "softmax"
    assert "Counts for" in visitor.get(linked.launch(ada).headers["Location"]).text
    assert (linked.task_id, len(assignments(linked)), total()) == (first, 1, earned)
    assert (linked.states(), linked.link.grade(ada)) == (["delivered"], earned * 10)


def test_the_old_exercises_mark_is_not_taken_for_a_teachers(site, linked):
    linked.give(ada := linked.joined(), 9)
    linked.settled()
    linked.link.custom["exercise"] = marking.publish(Class(site, linked.id))
    linked.launch(ada)
    linked.hand_in(site, ada, marking.NOTHING)
    assert (linked.states(), linked.link.grade(ada)) == (["delivered"], 0)
