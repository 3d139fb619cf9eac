"""A form that was opened before someone else's change never undoes it in silence."""

import pytest

from tests.app.assignments.filling import alert, asked, form_in, reply
from tests.app.assignments.homework import LATER, SOON, in_days
from tests.app.assignments.test_assigned_work import own_copy


def test_edits_of_different_fields_are_both_kept(homework):
    stale, slug = homework.form(), own_copy(homework.course)
    tasks = [{"exercise": "softmax", "points": 20}, {"exercise": slug}]
    homework.change(due_at=f"{SOON}T10:00:30Z", tasks=tasks, attempt_limit=None)
    theirs = homework.stored()
    assert asked(stale.send(title="Week 1", late_days="2")) == []
    assert homework.stored() == theirs | {"title": "Week 1", "late_days": 2}

    stale = homework.form()
    homework.change(tasks=tasks[:1])
    assert asked(stale.send(title="Week 2")) == []
    assert [task["exercise"] for task in homework.stored()["tasks"]] == ["softmax"]


def test_edits_of_the_same_field_ask_even_after_a_refusal_or_going_back(homework):
    stale, staff = homework.form(), homework.staff
    homework.change(due_at=f"{SOON}T10:00", attempt_limit=5)
    refused = form_in(staff, stale.send(due_at=f"{LATER}T10:00", late_days="many"))
    assert (refused["late_days"], refused["attempt_limit"]) == ("many", "5")
    back = reply(staff, refused.send(late_days=""), "declined")
    question = form_in(staff, back).send()
    assert asked(question) == [
        f"“Due time” was changed after you opened this form, and is now “{SOON} 10:00”. "
        f"Going ahead replaces that with “{LATER} 10:00”."
    ]
    reply(staff, question)
    stored = homework.stored()
    assert (stored["due_at"], stored["attempt_limit"]) == (f"{LATER}T10:00:00Z", 5)


def test_the_form_of_a_deleted_assignment_keeps_what_was_typed(homework):
    stale = homework.form()
    homework.api.delete(f"/api/v1{homework.page}", params={"discard_grades": True})
    answer = stale.send(title="Week 1")
    assert answer.status_code == 404 and "no longer exists" in alert(answer)
    assert "<h2>Week 1</h2>" in form_in(homework.staff, answer, "/new").send().text


def test_an_extension_that_the_page_did_not_show_is_not_replaced_in_silence(homework):
    homework.change(opens_at=in_days(1))  # So that nobody loses anything that they have yet.
    homework.extend(homework.ada, extra_attempts=1)
    grant, withdraw = homework.form("/extensions"), homework.form("/withdraw")
    homework.extend(homework.ada, extra_attempts=1, due_at=f"{SOON}T10:00")
    for question in (
        withdraw.send(),
        grant.send(member_id=homework.ada.member_id, due_at=in_days(8)),
    ):
        assert f"Ada now has until {SOON} 10:00" in asked(question)[0]
    assert asked(grant.send(member_id=homework.bob.member_id, due_at=f"{LATER}T10:00")) == []
    assert homework.extensions() == [(f"{SOON}T10:00", 1), (f"{LATER}T10:00", 0)]


@pytest.mark.both_databases
def test_an_override_asks_if_the_grade_has_changed_under_it(homework):
    key, course = f"{homework.task.id}/{homework.bob.person_id}", homework.course
    stale = form_in(homework.staff, f"{course.pages}/gradebook/{key}")
    homework.record(homework.bob)
    assert "It is now 10" in asked(stale.send(points="4", comment="Half done"))[1]
    homework.api.post(f"{course.api}/grades/{key}/overrides", json={"points": 9, "comment": "Oral"})
    question = stale.send(points="5", comment="Half done")
    assert "ends the override by test: “Oral”" in asked(question)[2]
    assert "Half done</textarea>" in reply(homework.staff, question, "declined").text
    assert homework.marks() == [10, 9]
