"""Every receiver is a server on loopback that the test starts."""

import json
import re
from datetime import timedelta
from itertools import count

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete, event, select, update
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from app.accounts import tokens
from app.core import outbound
from app.grades.stored import refresh_grades
from app.jobs import Context
from app.models.base import now
from app.models.grades import Override
from app.models.people import Account
from app.models.submissions import Submission
from app.models.tokens import ApiToken
from app.models.webhooks import Delivery, Webhook
from app.submissions import grading
from app.webhooks import delivery
from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.classes import Class
from tests.app.forms import form_at
from tests.app.receivers import answering, certified, receiving
from tests.app.sites import GLOBAL_MAX, Client, eventually, new_token, serving, serving_process


@pytest.fixture(scope="module")
def own_site(grader, tmp_path_factory, database_kind):
    with serving(tmp_path_factory.mktemp("data"), grader, allowed_internal="127.0.0.1") as site:
        yield site


@pytest.fixture
def site(own_site):
    yield own_site
    with own_site.service.database.write() as session:
        session.execute(delete(Webhook))


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_PAUSE", timedelta(milliseconds=10))


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_PAUSE", timedelta(hours=1))


class Hook:
    def __init__(self, api, receiver, **fields):
        made = api.post("/api/v1/webhooks", json={"url": receiver.url, **fields})
        assert made.status_code == 201, made.text
        self.api, self.receiver, self.secret = api, receiver, made.json()["secret"]
        self.path = f"/api/v1/webhooks/{made.json()['id']}"

    def log(self, **params):
        return self.api.get(f"{self.path}/deliveries", params=params).json()["items"]

    def received(self):
        """Once nothing waits, the events that were accepted, each verified."""
        eventually(lambda: not self.log(state="waiting"))
        taken = [got for got in self.receiver.requests if got.status == 200]
        return [Verifier(self.secret).verify(got.body, dict(got.headers)) for got in taken]


def marker(api, course):
    """A function that sets one learner's grade."""
    with course.join() as learner:
        path = f"{course.api}/grades/{course.assign().id}/{learner.person_id}/overrides"
    return lambda points: api.post(
        path, json={"points": points, "comment": "Oral"}
    ).raise_for_status()


def age(site, days):
    with site.service.database.write() as session:
        session.execute(update(Delivery).values(queued_at=now() - timedelta(days=days)))


@pytest.mark.both_databases
def test_a_graded_submission_arrives_signed_with_the_learner_id_for_its_token_alone(
    site, api, receiver
):
    with site.api() as stranger, receiving() as theirs:
        ours, other = Hook(api, receiver), Hook(stranger, theirs)
        id = api.submit(GLOBAL_MAX, learner="ayşe").json()["id"]
        (got,), (seen,) = ours.received(), other.received()
        assert stranger.get(f"{ours.path}/deliveries").status_code == 404
        assert stranger.patch(ours.path, json={"url": theirs.url}).status_code == 404
    assert got["type"] == "submission.graded"
    due = {"submission_id": id, "learner": "ayşe", "passed": False, "mistakes": ["global-max"]}
    assert got["data"].items() >= due.items()
    assert (seen["data"]["submission_id"], seen["data"]["learner"]) == (id, None)


@pytest.mark.both_databases
def test_an_endpoint_hears_only_its_events_and_its_course(site, api, receiver):
    course = Class.at(site)
    hook = Hook(api, receiver, course_id=course.id, events=["grade.changed"])
    api.submit()
    marker(api, Class.at(site))(1)
    mark = marker(api, course)
    for points in (7, 7, 0, None):
        mark(points)
    assert [got["data"]["points"] for got in hook.received()] == [7, 0, None]


@pytest.mark.both_databases
def test_an_event_is_written_with_its_cause_and_costs_one_query_if_nobody_listens(
    site, api, receiver
):
    id, task, asked = api.submit().json()["id"], Class.at(site).assign(), []

    def store_and_roll_back():
        with site.service.database.write() as session:
            event.listen(
                session.connection(), "before_cursor_execute", lambda *a: asked.append(a[2])
            )
            submission = session.get(Submission, id)
            submission.task_id = task.id
            grading.store(session, site.service.dispatcher, submission, submission.verdict)
            session.flush()
            queries = sum("webhook" in statement for statement in asked)
            written = set(session.scalars(select(Delivery.type)))
            session.rollback()
        return queries, written

    assert store_and_roll_back() == (1, set())
    hook = Hook(api, receiver)
    assert store_and_roll_back()[1] == {"submission.graded", "grade.changed"}
    assert hook.received() == []


@pytest.mark.both_databases
def test_grades_arrive_in_order_through_failures_and_an_old_one_is_never_resent(
    site, api, receiver, quick
):
    turns = count()
    receiver.answer = lambda request: (200 if next(turns) % 3 == 2 else 503, {}, ())
    hook, mark = Hook(api, receiver), marker(api, Class.at(site))
    api.patch(hook.path, json={"is_paused": True})
    for points in (3, 9, 5):
        mark(points)
    assert not receiver.requests
    api.patch(hook.path, json={"is_paused": False})
    hook.received()
    newest, older, _ = hook.log()
    assert api.post(f"{hook.path}/deliveries/{older['id']}/resend").status_code == 409
    assert api.post(f"{hook.path}/deliveries/{newest['id']}/resend").status_code == 202
    got = [each["data"] for each in hook.received()]
    assert [each["points"] for each in got] == [3, 9, 5, 5]
    assert got[0]["version"] < got[1]["version"] < got[2]["version"] == got[3]["version"]
    assert receiver.requests[-1].headers["webhook-id"] == newest["message_id"]
    assert hook.log(limit=1, cursor=newest["id"]) == [older]


@pytest.mark.both_databases
def test_a_dead_endpoint_is_tried_once_for_all_its_events_and_holds_up_no_other(
    site, api, receiver, slow
):
    with receiving(answering(500)) as down:
        dead, alive, course = Hook(api, down), Hook(api, receiver), Class.at(site)
        for _ in range(6):
            marker(api, course)(1)
        assert len(alive.received()) == 6
        eventually(lambda: "500" in (dead.log()[-1]["error"] or ""))
        assert len(down.requests) == 1
        down.answer = answering()
        assert api.post(f"{dead.path}/test").json() == {"delivered": True, "error": None}
        assert len(dead.received()) == 1 + 6


@pytest.mark.both_databases
def test_an_event_that_is_always_rejected_does_not_block_the_rest(site, api, receiver, quick):
    receiver.answer = lambda got: (400 if json.loads(got.body)["data"]["points"] else 200, {}, ())
    hook, course = Hook(api, receiver), Class.at(site)
    marker(api, course)(1)
    marker(api, course)(0)
    eventually(lambda: [each["state"] for each in hook.log()] == ["delivered", "waiting"])


@pytest.mark.both_databases
def test_events_are_given_up_after_days_can_be_resent_and_are_pruned(site, api, receiver, slow):
    receiver.answer = answering(500)
    hook, mark = Hook(api, receiver), marker(api, Class.at(site))
    mark(1)
    mark(2)
    eventually(lambda: hook.log()[-1]["tries"])
    age(site, days=6)
    api.patch(hook.path, json={})
    eventually(lambda: len(hook.log(state="failed")) == 2)
    receiver.answer = answering()
    assert api.post(f"{hook.path}/resend").json() == {"queued": 1}
    assert [got["data"]["points"] for got in hook.received()] == [2]
    age(site, days=31)
    mark(3)
    eventually(lambda: len(hook.log()) == 1)


@pytest.mark.both_databases
def test_a_secret_is_shown_once_and_can_be_replaced(api, receiver):
    hook = Hook(api, receiver)
    assert hook.secret not in api.get(hook.path).text + api.get("/api/v1/webhooks").text
    new = api.post(f"{hook.path}/secret").json()["secret"]
    api.post(f"{hook.path}/test")
    with pytest.raises(WebhookVerificationError):
        hook.received()
    hook.secret = new
    assert [got["type"] for got in hook.received()] == ["webhook.test"]


@pytest.mark.both_databases
def test_events_go_with_an_erased_person_and_stop_with_a_revoked_token(site, api, receiver):
    hook = Hook(api, receiver)
    api.submit()
    api.delete(f"/api/v1/people/{hook.received()[0]['data']['person_id']}").raise_for_status()
    assert hook.log() == []
    with site.api() as other:
        other.delete(f"/api/v1/tokens/{api.get(hook.path).json()['token_id']}").raise_for_status()
        other.submit()
    with site.service.database.read() as session:
        assert session.scalars(select(Delivery)).all() == []


def test_a_resend_is_refused_once_the_token_is_revoked(site, api, receiver, learner):
    hook = Hook(api, receiver)
    api.submit()
    hook.received()
    page = hook.path.replace("/api/v1", "/admin")
    with site.service.database.write() as session:
        session.scalar(select(Account).filter_by(username=learner.username)).is_administrator = True
    form = form_at(learner, page, "/resend")
    learner.post(f"/admin/tokens/{api.get(hook.path).json()['token_id']}/revoke")
    refused = form.send()
    assert refused.status_code == 409 and "token is revoked" in refused.text
    assert "/resend" not in refused.text


def test_over_https_an_event_waits_until_the_certificate_is_trusted(
    site, api, tmp_path, monkeypatch, slow
):
    tls, trust = certified(tmp_path)
    with receiving(tls=tls) as receiver:
        hook = Hook(api, receiver, url=f"https://localhost:{receiver.server_port}")
        submitted = api.submit().json()
        eventually(lambda: "certificate" in str(hook.log()))
        assert receiver.requests == []
        monkeypatch.setattr(outbound, "_trust", lambda: trust)
        api.post(f"{hook.path}/resend").raise_for_status()
        (event,) = hook.received()
    assert event["type"] == "submission.graded" and submitted["id"] in event["data"].values()


@pytest.mark.both_databases
def test_events_wait_while_their_token_has_expired(site, api, receiver):
    hook = Hook(api, receiver)
    made = api.get(hook.path).json()

    def expire(at):
        with site.service.database.write() as session:
            session.get(ApiToken, made["token_id"]).expires_at = at

    expire(now())
    with site.api() as other:
        other.submit()
    service = site.service
    context = Context(
        service.database, service.catalogue, service.dispatcher, service.settings, None
    )
    delivery.deliver_webhook.work(context, made["id"])
    assert not receiver.requests
    expire(None)
    api.post(f"{hook.path}/test")
    assert [got["type"] for got in hook.received()] == ["webhook.test", "submission.graded"]


@pytest.mark.both_databases
def test_a_grade_that_moves_twice_in_one_transaction_is_told_once(site, api, receiver):
    course = Class.at(site)
    hook, task = Hook(api, receiver), course.assign()
    with course.join() as learner, site.service.database.write() as session:
        theirs = {"task_id": task.id, "person_id": learner.person_id}
        for points in (2, 8):
            session.add(Override(**theirs, points=points, comment="", made_by=""))
            refresh_grades(session, site.service.dispatcher, **theirs)
    assert [got["data"]["points"] for got in hook.received()] == [8]


@pytest.mark.both_databases
@pytest.mark.parametrize("url", ["", "lms", "http://a/\0", "http://u:p@a/", "http://127.0.0.2/"])
def test_a_bad_or_internal_address_is_not_stored(api, url):
    assert api.post("/api/v1/webhooks", json={"url": url}).status_code == 422


@pytest.mark.both_databases
def test_every_event_arrives_though_the_receiver_is_down_and_ndkata_is_killed(tmp_path, receiver):
    receiver.answer = answering(503)
    data, log = tmp_path / "data", tmp_path / "log"
    token = new_token(data)
    with serving_process(data, log) as server, Client(server.url, token) as api:
        hook = Hook(api, receiver)
        ids = {api.submit(learner=name).json()["id"] for name in "abc"}
        eventually(lambda: hook.log()[-1]["error"])
        server.kill()  # All is graded, so nothing but the stored rows can restart the sending.
    receiver.answer = answering()
    with serving_process(data, log) as server, Client(server.url, token) as hook.api:
        eventually(lambda: len(hook.log()) == len(ids))
        assert {got["data"]["submission_id"] for got in hook.received()} == ids


def test_an_administrator_adds_tests_and_resends_in_the_browser(
    site, api, receiver, new_page, slow
):
    with site.learner() as admin, site.service.database.write() as session:
        theirs = update(Account).filter_by(username=admin.username)
        session.execute(theirs.values(is_administrator=True))
    page = new_page(site, admin, viewport=PHONE, expected=["422"])
    page.goto("/admin/webhooks")
    page.get_by_label("Receiver's address").fill("http://name:password@127.0.0.1/")
    button(page, "Add the webhook").click()
    expect(page.get_by_role("alert")).to_contain_text("no password")
    assert_accessible(page)
    page.get_by_label("Receiver's address").fill(receiver.url)
    button(page, "Add the webhook").click()
    secret = page.get_by_text(re.compile("^whsec_")).inner_text()
    button(page, "Send a test event").click()
    expect(page.get_by_role("status")).to_contain_text("accepted the test event")
    assert Verifier(secret).verify(receiver.requests[0].body, dict(receiver.requests[0].headers))

    receiver.answer = answering(500)
    api.submit()
    eventually(lambda: api.get("/api/v1/webhooks").json()["items"][0]["failures"])
    button(page, "Pause").click()
    expect(page.locator("#log")).to_contain_text("HTTP status 500")
    assert_accessible(page)
    receiver.answer = answering()
    button(page, "Resume sending").click()
    eventually(lambda: len(receiver.requests) == 3)
    eventually(lambda: not api.get("/api/v1/webhooks").json()["items"][0]["failures"])
    button(page, "Resend").click()
    eventually(lambda: len(receiver.requests) == 4)
    page.get_by_text("Delete the webhook").click()
    button(page, "Delete it with its log and unsent events").click()
    expect(button(page, "Add the webhook")).to_be_visible()
    assert api.get("/api/v1/webhooks").json()["items"] == []


@pytest.mark.both_databases
def test_an_administrators_token_keeps_an_endpoint_for_a_weaker_one(site, api, receiver):
    def id_of(client):
        with site.service.database.read() as session:
            return tokens.find(session, client.headers["Authorization"].split()[1]).id

    with site.api(scopes=["submissions:write"]) as lms, site.api() as peer:
        body = {"url": receiver.url, "events": ["submission.graded"], "token_id": id_of(peer)}
        assert api.post("/api/v1/webhooks", json=body).status_code == 404
        asked = {"json": body | {"token_id": id_of(lms)}, "headers": {"Idempotency-Key": "k"}}
        made, again = (api.post("/api/v1/webhooks", **asked).json() for _ in range(2))
        assert made == again
        lms.submit(learner="student-42")
    eventually(lambda: receiver.requests)
    assert json.loads(receiver.requests[0].body)["data"]["learner"] == "student-42"
    assert api.delete(f"/api/v1/webhooks/{made['id']}").status_code == 204
