"""A learner's side of an assignment: what counts, what is late, and what can be seen."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, update

from app.accounts import tokens
from app.catalogue.offering import make_current
from app.grades.stored import refresh_grades
from app.models.assignments import Assignment, Extension
from app.models.base import now
from app.models.courses import Member
from app.models.grades import Grade, Override
from app.models.submissions import Submission
from app.submissions.grading import MAX_TRIES, grade
from grader.exercise import Exercise
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, RIGHT, SOFTMAX, eventually

DAY = timedelta(days=1)


@pytest.fixture
def course(site):
    return Class.at(site)


def hand_in(client, code=RIGHT, slug="softmax", **params):
    answer = client.post(f"/exercises/{slug}", data={"code": code}, params=params)
    if answer.is_success:
        eventually(lambda: client.get(f"{answer.url.path}/report").status_code == 200)
    return answer


def points_of(course, client, task):
    with course.site.service.database.read() as session:
        theirs = select(Grade.points).filter_by(task_id=task.id, person_id=client.person_id)
        return session.scalar(theirs)


def tasks_of(course, client):
    with course.site.service.database.read() as session:
        theirs = select(Submission.task_id).filter_by(person_id=client.person_id)
        return session.scalars(theirs.order_by(Submission.created_at)).all()


def move(course, task, **times):
    with course.site.service.database.write() as session:
        session.execute(update(Assignment).filter_by(id=task.assignment_id).values(**times))


def own_copy(course):
    slug = f"copy-{course.id}"
    with course.site.service.database.write() as session:
        files = {**SOFTMAX.files, "lesson.en.md": "Read this first."}
        make_current(session, Exercise.from_files(slug, files), course.id)
    return slug


def sees_solution(client, slug="softmax"):
    return "<h2>Our solution</h2>" in client.get(f"/exercises/{slug}").text


def test_work_counts_for_the_earliest_due_task_unless_another_is_chosen(course):
    later, sooner = course.assign(due_at=now() + 2 * DAY), course.assign(due_at=now() + DAY)
    closed, unopened = course.assign(due_at=now() - DAY), course.assign(opens_at=now() + DAY)
    ada, assistant = course.join(), course.join("assistant")
    for params in ({}, {"task": later.id}, {"task": closed.id}):
        hand_in(ada, **params)
    assert hand_in(ada, task=unopened.id).status_code == 404
    assert tasks_of(course, ada) == [sooner.id, later.id, sooner.id]
    hand_in(assistant, task=sooner.id)
    assert tasks_of(course, assistant) == [None]


@pytest.mark.both_databases
def test_late_work_is_warned_of_and_after_closing_it_is_practice(course):
    ada, task = course.join(), course.assign(due_at=now() - DAY / 2, late_days=1, late_penalty=0.2)
    assert "now loses 20% of its points" in ada.get("/exercises/softmax").text
    hand_in(ada)
    assert points_of(course, ada, task) == 8
    move(course, task, late_days=0)
    assert "Practice only" in hand_in(ada).text
    assert tasks_of(course, ada) == [task.id, None]


@pytest.mark.both_databases
def test_of_two_submissions_racing_for_the_last_attempt_one_is_accepted(site, course):
    ada, task = course.join(), course.assign(attempt_limit=1)

    def send(key):
        return ada.post("/exercises/softmax/submissions", json={"code": RIGHT, "key": key})

    with site.grader.held(), ThreadPoolExecutor() as threads:
        statuses = dict(zip("ab", (a.status_code for a in threads.map(send, "ab")), strict=True))
    assert sorted(statuses.values()) == [201, 409]
    assert {key: send(key).status_code for key in "ab"} == statuses, "a resend is no new attempt"
    refused = hand_in(ada, "# my work")
    assert refused.status_code == 409 and "# my work" in refused.text
    assert tasks_of(course, ada) == [task.id]


def test_our_fault_uses_no_attempt_and_staff_are_told(site, course):
    ada, task = course.join(), course.assign(attempt_limit=1)
    site.grader.faults = ["the checks crashed"] * MAX_TRIES
    hand_in(ada)
    assert points_of(course, ada, task) is None
    assert "1. They used no attempt" in course.join("instructor").get(course.pages).text
    hand_in(ada)
    assert points_of(course, ada, task) == 10


def test_the_time_of_receipt_decides_and_each_reads_their_own_clock(site, course, api, clock):
    plan = {"title": "Week 1", "tasks": [{"exercise": "softmax"}], "due_at": "2020-03-01T23:59"}
    made = api.post(f"{course.api}/assignments", json=plan).json()
    assert made["due_at"] == "2020-03-01T20:59:00Z"
    ada = course.join()
    ada.cookies.set("ndkata_zone", "Europe/Berlin")
    # Only the reading at the door is set back: storing and grading happen long after the due time.
    for minute, second in ((58, 59), (59, 1)):
        moment = datetime(2020, 3, 1, 20, minute, second, tzinfo=UTC)
        clock.show_once(moment, to_thread="server")
        hand_in(ada)
    assert tasks_of(course, ada) == [made["tasks"][0]["id"], None]
    page = ada.get(course.pages).text
    assert "Mar 1, 2020, 9:59" in page and "<b>10</b> / 10" in page
    assert "1 Mar 2020, 23:59" in course.join("assistant").get(course.pages).text


@pytest.mark.both_databases
def test_the_api_counts_work_for_a_learners_task(site, course, api):
    task = course.assign(attempt_limit=1)
    with site.service.database.write() as session:
        token = tokens.find(session, api.headers["Authorization"].split()[1])
        session.add(Member(course_id=course.id, person_id=tokens.learner(session, token, "ada").id))
    body = {"exercise": "softmax", "code": RIGHT, "task_id": task.id}
    assert api.post("/api/v1/submissions", json=body | {"learner": "eve"}).status_code == 404
    assert (
        api.post("/api/v1/submissions", json=body | {"learner": "ada"}).json()["task_id"] == task.id
    )
    assert api.submit().json()["code"] == "no-attempts-left"


@pytest.mark.both_databases
def test_a_learner_reads_the_comment_on_their_override(site, course):
    ada, task = course.join(), course.assign()
    with site.service.database.write() as session:
        theirs = {"task_id": task.id, "person_id": ada.person_id}
        session.add(Override(**theirs, points=3, comment="<b>On paper", made_by="Grace"))
        refresh_grades(session, site.service.dispatcher, task.id)
    page = ada.get(course.pages).text
    assert "<b>3</b> / 10" in page and "&lt;b&gt;On paper" in page
    assert "On paper" not in course.join().get(course.pages).text


@pytest.mark.both_databases
@pytest.mark.parametrize("is_copy", [False, True])
def test_a_solution_is_held_until_the_assignment_has_closed_for_everyone(site, course, is_copy):
    slug = own_copy(course) if is_copy else "softmax"
    task = course.assign(slug, opens_at=now() + DAY, due_at=now() + 2 * DAY)
    ada, bob = course.join(), course.join()
    hand_in(ada)
    assert not sees_solution(ada)
    move(course, task, opens_at=None)
    hand_in(ada, slug=slug)
    assert not sees_solution(ada) and not sees_solution(ada, slug)

    move(course, task, due_at=now() - DAY)
    assert sees_solution(ada) and sees_solution(bob, slug)
    with site.service.database.write() as session:
        theirs = {"assignment_id": task.assignment_id, "person_id": bob.person_id}
        session.add(Extension(**theirs, due_at=now() + DAY))
    assert not sees_solution(ada) and not sees_solution(bob, slug)


@pytest.mark.both_databases
def test_with_no_due_time_a_pass_opens_the_solution_unless_it_is_never_to_open(course):
    ada, task = course.join(), course.assign()
    hand_in(ada, GLOBAL_MAX)
    assert not sees_solution(ada)
    hand_in(ada)
    assert sees_solution(ada)
    move(course, task, solutions_open="never")
    assert not sees_solution(ada)


def test_a_courses_exercise_exists_only_for_its_people_once_it_is_set(site, course, api, visitor):
    slug, other = own_copy(course), Class.at(site)
    ada, outsider, here = course.join(), other.join("instructor"), f"/exercises/{slug}"
    task = course.assign(slug, opens_at=now() + DAY)

    def reaches(client):
        body = {"code": RIGHT, "key": "k", "revision": 0}
        answers = [client.get(here + part) for part in ("", "/lesson", "/history")]
        for part in ("/draft", "/runs", "/submissions"):
            answers.append(client.post(here + part, json=body))
        answers.append(client.post(here, data={"code": RIGHT}))
        eventually(lambda: not site.pending(grade))
        listed = [here in client.get(path).text for path in ("/", "/?q=softmax")]
        return {answer.status_code != 404 for answer in answers} | set(listed)

    assert reaches(course.join("assistant")) == {True}
    assert reaches(ada) == {False}
    move(course, task, opens_at=now() - DAY)
    assert reaches(ada) == {True}
    assert reaches(outsider) == {False}
    assert visitor.get(here).status_code == 404
    assert slug not in api.get("/api/v1/exercises").text
    sent = {"exercise": slug, "code": RIGHT, "learner": "eve"}
    with site.api(course_id=other.id) as theirs:
        assert theirs.post("/api/v1/submissions", json=sent).status_code == 404
    borrowed = {"title": "Theirs", "tasks": [{"exercise": slug}]}
    assert api.post(f"{other.api}/assignments", json=borrowed).status_code == 422
