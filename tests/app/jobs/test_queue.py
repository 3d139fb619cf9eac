import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from app.jobs import Context
from app.models.base import now
from app.submissions import grading
from grader.exercise import Exercise
from tests.app.classes import Class
from tests.app.sites import (
    GLOBAL_MAX,
    RIGHT,
    SOFTMAX,
    Client,
    eventually,
    new_token,
    serving,
    serving_process,
)

pytestmark = pytest.mark.both_databases


@pytest.mark.usefixtures("grader")
def test_acknowledged_submissions_outlive_a_killed_server(tmp_path):
    data, log = tmp_path / "data", tmp_path / "log"
    token = new_token(data)
    slow = f"import time\nwhile time.process_time() < 0.3: pass\n{RIGHT}"
    with serving_process(data, log) as server, Client(server.url, token) as api:
        acknowledged = [api.submit(slow, f"learner-{n}", wait=0).json() for n in range(4)]
        server.kill()
        assert server.wait() == -signal.SIGKILL
    assert acknowledged[-1]["report"] is None
    with serving_process(data, log) as server, Client(server.url, token) as api:
        assert all(api.fetch(item["id"]).json()["report"]["passed"] for item in acknowledged)


def test_a_passing_fault_of_ours_is_retried_unseen(site, api):
    site.grader.faults += ["the sandbox died", OSError("the disk is full")]
    assert api.submit().json()["report"]["passed"]


def test_a_lasting_fault_is_shown_as_ours_and_its_cause_is_only_logged(site, api, caplog):
    site.grader.faults += ["checks.py crashed"] * grading.MAX_TRIES
    response = api.submit()
    assert response.json()["report"]["status"] == "internal"
    assert "checks.py crashed" not in response.text
    assert "checks.py crashed" in caplog.text


def test_grading_again_leaves_the_stored_verdict_alone(site, api):
    before = api.submit().json()
    service = site.service
    context = Context(
        service.database, service.catalogue, service.dispatcher, service.settings, site.grader
    )
    assert grading.grade.work(context, before["id"]) is None
    assert api.fetch(before["id"]).json() == before


def test_a_wait_is_clamped_and_ends_without_a_verdict(site, api, monkeypatch):
    monkeypatch.setattr("app.web.api.submissions.MAX_WAIT_SECONDS", 0.05)
    with site.grader.held():
        waiting = api.submit(wait=1e9).json()
        assert api.fetch(waiting["id"], wait=-1).json()["report"] is None
    assert waiting["state"] in ("queued", "grading")
    monkeypatch.undo()
    assert api.fetch(waiting["id"]).json()["report"]["passed"]


def test_waiting_holds_no_thread_and_no_connection(site, api, monkeypatch):
    waiters = 60  # More than there are threads or connections.
    dispatcher = site.service.dispatcher
    wait, arrivals = dispatcher.wait, threading.Semaphore(0)

    async def announce_and_wait(*details):
        arrivals.release()
        await wait(*details)

    with ThreadPoolExecutor(waiters) as threads, site.grader.held():
        id = api.submit(wait=0).json()["id"]
        monkeypatch.setattr(dispatcher, "wait", announce_and_wait)
        responses = threads.map(api.fetch, [id] * waiters)
        assert all(arrivals.acquire(timeout=30) for _ in range(waiters))
        eventually(lambda: site.service.database.engine.pool.checkedout() == 0)
        assert api.get("/exercises/softmax").status_code == 200
    assert {response.json()["state"] for response in responses} == {"graded"}


def test_an_old_report_keeps_the_words_of_the_version_that_graded_it(tmp_path, grader):
    renamed = {**SOFTMAX.files, "mistakes/global-max.en.md": "# Renamed\n\nAnd reworded."}
    with serving(tmp_path, grader) as site, site.api() as api:
        old = api.submit(GLOBAL_MAX).json()
    with (
        serving(tmp_path, grader, [Exercise.from_files("softmax", renamed)]) as site,
        Client(site.url, headers=api.headers) as api,
    ):
        assert api.fetch(old["id"]).json() == old
        assert api.submit(GLOBAL_MAX).json()["report"]["mistakes"][0]["title"] == "Renamed"


def test_a_start_studies_the_exercises_that_are_about_to_fall_due(tmp_path, grader, monkeypatch):
    offered = [Exercise.from_files(slug, SOFTMAX.files) for slug in ("past", "later", "next")]
    with serving(tmp_path, grader, offered) as site:
        course = Class.at(site)
        for slug, days in ("past", -1), ("later", 2), ("next", 1), ("next", 3):
            course.assign(slug, due_at=now() + timedelta(days=days))
    studied = []
    monkeypatch.setattr(grader, "prepare", lambda exercise: studied.append(exercise.slug))
    with serving(tmp_path, grader, offered):
        eventually(lambda: "later" in studied)
    assert studied == ["next", "later"]
