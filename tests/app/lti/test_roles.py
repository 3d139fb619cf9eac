"""Who teaches, and what staff or an administrator decide here outlasts the LMS's next word."""

import pytest

from tests.app.classes import Class
from tests.app.lti.launching import text_of
from tests.app.lti.linked import linked_at
from tests.app.lti.platform_courses import NRPS
from tests.app.lti.platform_http import require


@pytest.fixture
def linked(site, moodle):
    with linked_at(site, moodle) as found:
        yield found


def after_launch_and_sync(linked, user):
    linked.launch(user)
    linked.sync()
    return linked.seat(user).role


def change(linked, user, **changes):
    linked.api.patch(
        f"{linked.path}/members/{linked.seat(user).id}", json=changes
    ).raise_for_status()


@pytest.mark.both_databases
def test_moodles_non_editing_teacher_is_an_assistant_even_as_the_first_to_come(linked, visitor):
    helper, teacher = linked.course.enrol("assistant"), linked.course.enrol("instructor")
    for user, status in ((helper, 403), (teacher, 200)):
        linked.launch(user, visitor)
        assert visitor.get(f"/courses/{linked.id}/settings").status_code == status
    assert after_launch_and_sync(linked, helper) == "assistant"
    helper.role, teacher.role = "instructor", "assistant"
    linked.sync()
    assert [linked.seat(user).role for user in (helper, teacher)] == ["instructor", "assistant"]


def test_one_whom_the_roster_called_a_learner_and_a_manager_who_is_not_on_it(linked):
    helper = linked.course.enrol("assistant")
    manager = linked.course.enrol("instructor")
    linked.course.users.remove(manager)
    linked.launch(manager)
    linked.synced()
    assert [linked.seat(user).role for user in (helper, manager)] == ["learner", "instructor"]
    assert after_launch_and_sync(linked, helper) == "assistant"


def test_while_the_roster_fails_a_teacher_is_an_assistant_until_they_open_the_picker(
    linked, visitor
):
    linked.lms.before = lambda request: require("memberships" not in request.path, "Broken")
    teacher = linked.joined("instructor")
    assert linked.seat(teacher).role == "assistant"
    linked.lms.launch(visitor, teacher, linked.course)
    linked.launch(teacher)
    assert linked.seat(teacher).role == "instructor"


def test_with_no_roster_only_a_courses_first_teacher_is_taken_on_trust(linked):
    linked.lms.tool.scopes.remove(NRPS)
    users = linked.joined("instructor"), linked.joined("assistant")
    assert [linked.seat(user).role for user in users] == ["instructor", "assistant"]


def test_a_demotion_outlasts_launches_readings_and_a_change_of_role_in_the_lms(site, linked):
    _, other = linked.joined("instructor"), linked.joined("instructor")
    with Class(site, linked.id).join("instructor") as head:
        page = f"/courses/{linked.id}/people/{linked.seat(other).id}"
        head.post(page, data={"name": other.name, "role": "assistant"})
        assert "The LMS gives them the role “Instructor”" in head.get(page).text
        assert "Signs in from the LMS" in head.get(f"/courses/{linked.id}/people").text
    assert after_launch_and_sync(linked, other) == "assistant"
    other.role = "learner"  # As Moodle lets a teacher do to themselves.
    assert after_launch_and_sync(linked, other) == "learner"
    other.role = "instructor"
    assert after_launch_and_sync(linked, other) == "assistant"
    change(linked, other, role="instructor")
    assert after_launch_and_sync(linked, other) == "instructor"


def test_a_promotion_holds_until_the_lms_changes_its_mind(linked):
    linked.joined("instructor")
    helper = linked.joined("assistant")
    change(linked, helper, role="instructor")
    assert after_launch_and_sync(linked, helper) == "instructor"
    helper.role = "learner"
    assert after_launch_and_sync(linked, helper) == "learner"


def test_someone_removed_here_stays_out_and_is_told_why_until_brought_back(linked, visitor):
    ada, _ = linked.joined(), linked.joined()
    change(linked, ada, is_active=False)
    for ada.is_suspended in (False, True, False):
        assert linked.sync()["added"] == 0
    assert "You were removed" in text_of(linked.lms.launch(visitor, ada, linked.link), "reason")
    assert not linked.seat(ada).is_active
    change(linked, ada, is_active=True)
    assert "task=" in linked.launch(ada).headers["Location"]


def test_an_instructor_with_an_account_may_leave_the_course_to_one_from_the_lms(site, linked):
    linked.joined("instructor")
    with Class(site, linked.id).join("instructor") as guest:
        assert linked.api.delete(f"{linked.path}/members/{guest.member_id}").status_code == 204
