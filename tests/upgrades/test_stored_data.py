"""Today's code opens what a release stored: its database as it is, and its backup."""

from contextlib import ExitStack
from functools import cache

import pytest
from standardwebhooks import Webhook

from tests.app.sites import GLOBAL_MAX, PASSWORD, RIGHT, eventually
from tests.upgrades import backlog, installations, shares, term
from tests.upgrades.answers import differences
from tests.upgrades.callers import Browser

WAYS = {"backup": installations.restore_backup, "database": installations.copy_database}
OPENINGS = [(database, way) for database in ("sqlite", "postgresql") for way in WAYS]


@pytest.fixture(scope="module")
def released_on(release, tmp_path_factory):
    """The release runs once for each database."""
    with ExitStack() as stack:

        @cache
        def on(database):
            folder = tmp_path_factory.mktemp("released")
            return stack.enter_context(installations.released(release, database, folder))

        yield on


@pytest.fixture(scope="module", params=OPENINGS, ids="-".join)
def new(request, released_on, grader, tmp_path_factory):
    database, way = request.param
    old, data_dir = released_on(database), tmp_path_factory.mktemp("upgraded")
    WAYS[way](old, data_dir)
    with installations.upgraded(old, data_dir, grader) as upgraded:
        yield upgraded


@pytest.fixture
def old(new):
    return new.old


@pytest.fixture
def api(new):
    return new.api


def mistakes_in(submission):
    return [mistake["title"] for mistake in submission["report"]["mistakes"]]


def test_every_mark_report_export_and_board_reads_as_it_did(old, new):
    found = list(differences(old.answers, new.answers))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "changed",
    [{}, {"a": []}, {"a": [{"b": 2}]}, {"a": [{"b": True}]}, {"a": [{"b": 1}] * 2}, {"a": None}],
)
def test_the_comparison_allows_new_fields_and_nothing_else(changed):
    before = {"a": [{"b": 1}]}
    assert not list(differences(before, {"a": [{"b": 1, "c": 2}], "d": 3}))
    assert list(differences(before, changed))


def test_waiting_submissions_are_graded_by_the_version_that_they_were_sent_to(old, api):
    graded = api.read(f"/submissions/{old.backlog.ungraded['id']}", wait=60)
    same_code = old.answers[f"{old.term.course}/submissions/{old.term.first_submission}?lang=en"]
    assert (graded["version"], graded["score"]) == (same_code["version"], same_code["score"])
    assert mistakes_in(graded) == mistakes_in(same_code)
    [grade] = api.items(f"{old.backlog.course}/grades", learner="deniz")
    assert grade["points"] == pytest.approx(7.5 * graded["score"], abs=0.005)
    for sleeper in old.backlog.sleepers:
        assert api.read(f"/submissions/{sleeper['id']}", wait=60)["state"] == "graded"


def test_waiting_figures_publications_and_regrades_are_finished(old, api):
    drawn = api.read(f"/submissions/{old.backlog.undrawn['id']}", wait=60, until="figures")
    assert [figure["title"] for figure in drawn["report"]["figures"]] == ["Your shares"]
    assert api.read(old.backlog.publication, wait=60)["state"] == "published"
    regrade = api.read(old.backlog.regrade, wait=60)
    assert [regrade[name] for name in ("stage", "done", "differing")] == ["ready", 2, 0]


def test_the_lms_gets_its_waiting_grade_and_gives_its_roster(old, api):
    waiting = old.waiting_lms_course
    eventually(lambda: not api.items(f"{waiting.course}/lms/deliveries", state="waiting"))
    assert waiting.link.grade(waiting.learner) == pytest.approx(90)
    eventually(lambda: api.read(f"{waiting.course}/lms")["roster_sync"]["state"] != "waiting")
    assert api.items(f"{waiting.course}/members", q="Hopper")


def test_a_waiting_webhook_is_sent_under_its_old_secret(old):
    def points_sent():
        verify = Webhook(old.backlog.webhook_secret).verify
        events = [verify(each.body, dict(each.headers)) for each in old.receiver.requests]
        return [event["data"]["points"] for event in events if event["data"]["is_overridden"]]

    eventually(points_sent)
    assert points_sent() == [4]


@pytest.mark.parametrize("new", [("postgresql", "database")], indirect=True, ids="-".join)
def test_no_job_of_the_releases_stays_in_postgresqls_queue(old, new):
    left = installations.queued_jobs(old.database_url)
    assert set(left.values()) >= backlog.JOBS
    eventually(lambda: left.keys().isdisjoint(installations.queued_jobs(new.database_url)))


def test_an_lms_link_leads_to_the_same_person_and_task(old, new, api):
    linked, before = old.lms_course, old.lms_course.submission
    with Browser(new.url) as browser:
        assert browser.get("/lti/jwks").json() == old.public_keys
        old.lms.launch(browser, linked.learner, linked.link)
        id = browser.hand_in("softmax", RIGHT)
    after = api.read(f"{linked.course}/submissions/{id}")
    assert (after["person_id"], after["task_id"]) == (before["person_id"], before["task_id"])
    eventually(lambda: api.read(f"{linked.course}/submissions/{id}")["report"])
    eventually(lambda: not api.items(f"{linked.course}/lms/deliveries", state="waiting"))
    assert linked.link.grade(linked.learner) == 100


def test_sign_ins_passwords_and_unused_links_still_open_their_pages(old, new):
    submission = old.lms_course.submission
    [mistake] = mistakes_in(submission)
    with Browser(new.url, old.lms_course.cookies) as learner:
        for path in (f"/submissions/{submission['id']}", "/exercises/softmax/history", "/progress"):
            assert mistake in learner.page(path)
    with Browser(new.url, old.admin_cookies) as admin:
        board = admin.page(f"{old.term.course}/board/{old.term.own_exercise}")
        assert term.NAMED["title"]["en"] in board
    with Browser(new.url) as admin:
        admin.post("/sign-in", data={"username": "admin", "password": PASSWORD})
        assert old.lms.client_id in admin.page("/admin/lms")
    with Browser(new.url) as learner:
        learner.post(old.unused_link)
        assert "Idle" in learner.page("/progress")


def test_a_program_keeps_its_idempotency_keys_and_its_place_in_the_feed(old, api):
    again = api.hand_in("ayşe", "softmax", GLOBAL_MAX, key=term.FIRST_KEY)
    assert again["id"] == old.term.first_submission

    course_id = old.term.course.rpartition("/")[2]
    cursor = old.answers[f"/grades/changes?course_id={course_id}"]["cursor"]
    api.override(old.term.course, again["task_id"], again["person_id"], 1.5)
    since = api.items("/grades/changes", course_id=course_id, cursor=cursor)
    points = {(each["task_id"], each["learner"]): each["points"] for each in since}
    assert points[again["task_id"], "ayşe"] == 1.5
    assert (again["task_id"], "çağrı") not in points


def test_named_groups_take_in_new_answers(old, api):
    for exercise, code in ("softmax", term.DOUBLED), (old.term.own_exercise, shares.BY_LARGEST):
        assert mistakes_in(api.hand_in("ismail", exercise, code)) == [term.NAMED["title"]["en"]]


def test_named_groups_outlast_new_shown_inputs_a_regrade_and_keep_their_turkish(old, api):
    for slug, (earlier, code) in old.term.named.items():
        course = earlier.partition("/submissions")[0]
        later = f"/submissions/{api.hand_in('ece', slug, code)['id']}"
        api.call("POST", f"{(regrade := api.preview_regrade(course, slug))}/apply")
        assert api.read(regrade, wait=60)["stage"] == "applied"
        for path in (earlier, later):
            assert mistakes_in(api.read(path, lang="tr")) == [term.NAMED["title"]["tr"]]
    assert "mistakes/the-wrong-scale.tr.md" in api.read(f"{course}/exercises/{slug}")["files"]


def test_a_previewed_regrade_is_applied_as_shown_and_todays_grader_agrees_with_it(old, api):
    course, previewed = old.term.course, old.term.undecided_regrade
    shown = old.answers[f"{previewed}/marks"]["items"]
    assert shown
    api.call("POST", f"{previewed}/apply")
    assert api.read(previewed, wait=60)["stage"] == "applied"
    for mark in shown:
        whose = {name: mark[name] for name in ("task_id", "person_id")}
        [grade] = api.items(f"{course}/grades", **whose)
        assert grade["points"] == mark["after"]

    again = api.read(api.preview_regrade(course, old.term.own_exercise))
    assert [again[name] for name in ("stage", "differing", "failed")] == ["ready", 0, 0]
    assert again["done"] >= sum(map(len, term.SHARES_ANSWERS.values()))
