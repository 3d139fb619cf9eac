"""A course's people follow the LMS's roster, and nobody is removed on a guess."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from app.models.base import now
from app.models.courses import Member
from app.models.lti_services import LtiRosterSync
from tests.app.classes import Class
from tests.app.lti.linked import linked_at
from tests.app.lti.platform import running
from tests.app.lti.platform_courses import NRPS
from tests.app.lti.platform_http import require


@pytest.fixture
def linked(site, lms):
    lms.page_size = 2
    with linked_at(site, lms) as found:
        yield found


def seated(linked):
    query = select(Member.name, Member.role).filter_by(course_id=linked.id, is_active=True)
    with linked.database.read() as session:
        return dict(session.execute(query).all())


@pytest.mark.both_databases
def test_an_instructors_launch_brings_in_every_page_of_the_roster_at_most_hourly(linked):
    for name in ("Ayşe Işık", "Bob B", "Cem C"):
        linked.course.enrol(name=name)
    linked.course.enrol(name="Gone G", is_suspended=True)
    linked.course.enrol("observer", "Parent P")
    teacher = linked.joined("instructor", "Tea Cher")
    linked.synced()
    learners = dict.fromkeys(("Ayşe Işık", "Bob B", "Cem C"), "learner")
    assert learners.items() <= seated(linked).items()
    assert "Gone G" not in seated(linked)
    assert not (linked.lms.is_canvas and "Parent P" in seated(linked))
    assert linked.lms.refusals == []

    linked.course.enrol(name="Late L")
    linked.launch(teacher)
    linked.synced()
    assert "Late L" not in seated(linked)
    with linked.database.write() as session:
        theirs = update(LtiRosterSync).filter_by(asked_by=linked.person_id(teacher))
        session.execute(theirs.values(asked_at=now() - timedelta(minutes=61)))
    linked.launch(teacher)
    assert linked.synced()["added"] == 1


@pytest.mark.both_databases
def test_someone_who_leaves_is_removed_keeps_their_grade_and_can_come_back(site, linked):
    ada, _ = linked.joined(name="Ada A"), linked.joined(name="Bob B")
    assert linked.roster_sync() is None
    linked.give(ada, 7)
    linked.settled()
    Class(site, linked.id).join(name="Guest").close()
    ada.is_suspended = True
    assert linked.sync()["removed"] == 1
    assert seated(linked).keys() == {"Bob B", "Guest"}
    ada.is_suspended = False
    assert linked.sync()["added"] == 1
    rows = linked.api.get(f"{linked.path}/gradebook").json()["items"]
    assert {row["name"]: row["total"] for row in rows}["Ada A"] == 7


def test_nobody_is_removed_after_half_a_reading(linked):
    for name in ("A A", "B B", "C C"):
        linked.joined(name=name)
    linked.lms.before = lambda request: require("from" not in request.query, "Broken", 400)
    outcome = linked.sync()
    assert (outcome["state"], len(seated(linked))) == ("failed", 3)
    assert "Broken" in outcome["reason"]


def test_the_token_does_not_follow_a_next_page_to_another_origin(linked):
    for name in ("A A", "B B", "C C"):
        linked.joined(name=name)
    with running("moodle") as elsewhere:
        linked.lms.next_origin = elsewhere.url
        assert linked.sync()["state"] == "failed"
    assert (elsewhere.requests, len(seated(linked))) == ([], 3)


@pytest.mark.both_databases
def test_an_empty_roster_removes_nobody(linked):
    linked.joined()
    linked.course.users.clear()
    assert (linked.sync()["state"], len(seated(linked))) == ("failed", 1)


def test_someone_who_first_launches_during_a_reading_stays(linked):
    def launch_unlisted(request):
        if request.path.endswith("/memberships"):
            linked.lms.before = None
            linked.course.users.remove(linked.joined(name="New N"))

    linked.joined()
    linked.lms.before = launch_unlisted
    assert linked.sync()["state"] == "done"
    assert "New N" in seated(linked)


def test_the_roster_does_not_make_an_assistant_an_instructor(linked):
    linked.joined("assistant", "Asa A")
    assert linked.sync()["state"] == "done"
    assert seated(linked) == {"Asa A": "assistant"}


@pytest.mark.both_databases
def test_the_button_reads_the_roster_and_the_page_says_when_it_is_not_shared(site, linked):
    linked.lms.tool.scopes.remove(NRPS)
    ada = linked.joined()
    linked.course.enrol(name="Bob B")
    with Class(site, linked.id).join("instructor") as teacher:
        refused = teacher.post(f"/courses/{linked.id}/lms/roster-sync")
        assert (refused.status_code, "does not share" in refused.text) == (409, True)
        linked.lms.tool.scopes.add(NRPS)
        linked.launch(ada)
        teacher.post(f"/courses/{linked.id}/lms/roster-sync")
        linked.synced()
        assert "Listed: 2, added: 1, removed: 0." in teacher.get(f"/courses/{linked.id}/lms").text
