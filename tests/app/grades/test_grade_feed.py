import pytest

from app.courses import merging
from app.grades.stored import refresh_grades
from app.models.grades import Override
from app.models.people import Person
from tests.app import sites
from tests.app.callers import V1, enrol, items, made
from tests.app.classes import Class

pytestmark = pytest.mark.both_databases


class Follower:
    def __init__(self, api, course):
        self.api, self.params = api, {"course_id": course.id, "cursor": "", "limit": 1}

    def news(self, *fields):
        page = self.api.get(f"{V1}/grades/changes", params=self.params).raise_for_status().json()
        self.params["cursor"] = page["cursor"]
        found = [tuple(item[name] for name in fields) for item in page["items"]]
        return found + (self.news(*fields) if page["next"] else [])


def mark(api, course, task, member, points):
    path = f"/courses/{course.id}/grades/{task.id}/{member['person_id']}/overrides"
    made(api, path, points=points, comment="On paper")


def test_the_feed_gives_each_changed_grade_once_as_it_is_now(site, api):
    course = Class.at(site)
    task, feed = course.assign(), Follower(api, course)
    ada, grace = enrol(api, course), enrol(api, course, "grace")
    for member, points in [(ada, 1), (grace, 2), (ada, 3)]:
        mark(api, course, task, member, points)
    assert feed.news("learner", "points") == [("grace", 2), ("ada", 3)]
    with site.service.database.write() as session:
        refresh_grades(session, site.service.dispatcher, task.id)
    assert feed.news("learner") == []
    mark(api, course, task, grace, None)
    assert feed.news("learner", "points", "is_removed") == [("grace", None, False)]
    with site.api() as other:
        assert Follower(other, course).news("learner") == [(None,), (None,)]
    assert [g["points"] for g in items(api, f"/courses/{course.id}/grades", learner="ada")] == [3]


@pytest.mark.parametrize("way", ["assignment deleted", "person erased", "people merged"])
def test_a_removed_grade_is_in_the_feed(site, api, way):
    course = Class.at(site)
    task, feed, ada = course.assign(), Follower(api, course), enrol(api, course)
    mark(api, course, task, ada, 5)
    feed.news()
    due = {(ada["person_id"], None, True)}
    if way == "assignment deleted":
        api.delete(f"{course.api}/assignments/{task.assignment_id}?discard_grades=true")
    elif way == "person erased":
        api.delete(f"{V1}/people/{ada['person_id']}")
    else:
        with site.service.database.write() as session:
            session.add(kept := Person())
            session.flush()
            merging.merge(session, ada["person_id"], into=kept.id)
        due.add((kept.id, 5, False))
    assert set(feed.news("person_id", "points", "is_removed")) == due


@pytest.mark.postgresql_only
def test_a_change_that_commits_after_a_later_one_is_not_passed_over(tmp_path, grader):
    with sites.serving(tmp_path, grader) as site, site.api() as api:
        course = Class.at(site)
        task, feed = course.assign(), Follower(api, course)
        slow, quick = enrol(api, course, "slow"), enrol(api, course, "quick")
        with site.service.database.write() as session:
            key = {"task_id": task.id, "person_id": slow["person_id"]}
            session.add(Override(**key, points=1, comment="", made_by="test"))
            refresh_grades(session, site.service.dispatcher, **key)
            session.flush()
            mark(api, course, task, quick, 2)
            assert feed.news("learner") == [("quick",)]
        assert feed.news("learner") == [("slow",)]


def test_a_cursor_from_beyond_the_end_is_refused_rather_than_followed_in_vain(api):
    answer = api.get("/api/v1/grades/changes", params={"cursor": 10**9})
    assert (answer.status_code, answer.json()["code"]) == (422, "unknown-cursor")
