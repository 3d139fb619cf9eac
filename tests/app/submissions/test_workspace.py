"""The limits on drafts, runs and the history, and whose they are."""

import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

import pytest

from app.submissions import runs
from grader.grading import MAX_SOURCE_BYTES
from tests.app.sites import GLOBAL_MAX, RIGHT

PAGE = "/exercises/softmax"


def run(client, code=RIGHT, call=""):
    return client.post(f"{PAGE}/runs", json={"code": code, "call": call})


def attempts(client, **params):
    return re.findall(r"Attempt (\d+)", client.get(f"{PAGE}/history", params=params).text)


def test_a_run_names_the_mistake_and_is_no_attempt(learner):
    assert 'data-mistake="global-max"' in run(learner, GLOBAL_MAX).text
    assert "status-passed" in run(learner).text
    assert attempts(learner) == []
    assert "Our solution and its explanation open once" in learner.get(PAGE).text


def test_runs_need_an_account_and_keep_to_their_limits(learner, visitor, monkeypatch):
    assert run(visitor).status_code == 403
    assert run(learner, call="1" * (runs.MAX_CALL_CHARACTERS + 1)).status_code == 413
    monkeypatch.setattr(runs, "RATE", replace(runs.RATE, tries=1))
    assert [run(learner).status_code for _ in range(2)] == [200, 429]
    assert learner.post(PAGE, data={"code": RIGHT}).status_code == 200


@pytest.mark.both_databases
def test_a_third_run_at_once_is_refused(site, learner):
    with ThreadPoolExecutor(3) as threads, site.grader.held():
        answers = [threads.submit(run, learner) for _ in range(3)]
        next(as_completed(answers, timeout=60))
    assert sorted(answer.result().status_code for answer in answers) == [200, 200, 429]
    assert run(learner).status_code == 200


@pytest.mark.both_databases
@pytest.mark.parametrize("part", ["draft", "runs", "submissions"])
def test_bad_input_gets_a_refusal(learner, part):
    def status(code, page=PAGE):
        body = {"code": code, "revision": 0, "key": "k"}
        return learner.post(f"{page}/{part}", json=body).status_code

    assert [status("\0"), status(None), status("#" * (MAX_SOURCE_BYTES + 1))] == [422, 422, 413]
    assert status(RIGHT, "/exercises/absent") == 404


def test_nobody_gets_anothers_draft_attempt_or_report(site, learner):
    id = learner.post(PAGE, data={"code": f"{RIGHT}# private"}).url.path.rpartition("/")[2]
    learner.post(f"{PAGE}/draft", json={"code": "# private draft", "revision": 0})
    pages = [PAGE, f"{PAGE}/history", f"{PAGE}?restore={id}"]
    pages += [f"/submissions/{id}", f"/submissions/{id}/report"]
    assert all("# private" in learner.get(path).text for path in pages)
    with site.learner() as classmate, site.visitor() as visitor:
        for other in (classmate, visitor):
            assert not any("# private" in other.get(path).text for path in pages)


@pytest.mark.both_databases
def test_a_form_sent_twice_is_one_submission_and_spares_a_newer_draft(learner):
    learner.post(f"{PAGE}/draft", json={"code": "# newer", "revision": 0})
    form = {"code": RIGHT, "key": "k", "revision": 0}
    assert learner.post(PAGE, data=form).url == learner.post(PAGE, data=form).url
    assert attempts(learner) == ["1"]
    assert "# newer" in learner.get(PAGE).text


def test_a_long_history_comes_in_pages(learner, monkeypatch):
    monkeypatch.setattr("app.learning.history.PAGE_SIZE", 2)
    for number in range(3):
        learner.post(PAGE, data={"code": f"x = {number}"})
    assert attempts(learner) == ["3", "2"]
    assert attempts(learner, before=2) == ["1"]
    assert attempts(learner, before=1) == []
    assert learner.get(f"{PAGE}/history").text.count("<ins ") == 2
