import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from app.catalogue.offering import make_current
from grader.exercise import Exercise
from grader.grading import MAX_SOURCE_BYTES
from tests.app.callers import enrol, items, narrowed, post, problem
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, RIGHT, SOFTMAX, Client, eventually, serving

SUBMISSIONS = "/api/v1/submissions"
JSON = {"Content-Type": "application/json"}
OVERRIDE = {"points": 3, "comment": "On paper"}


def at_once(count, request):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(request, range(count)))


def test_a_right_answer_passes_and_can_be_fetched_again(api):
    response = api.submit()
    body = response.json()
    assert (response.status_code, body["state"], body["learner"]) == (201, "graded", "ada")
    assert (body["report"]["passed"], body["report"]["score"]) == (True, 1)
    assert datetime.fromisoformat(body["created_at"]).utcoffset() == timedelta(0)
    assert api.get(response.headers["Location"]).json() == body


def test_a_mistake_is_named_in_the_language_asked_for(api):
    def title(response):
        [mistake] = response.json()["report"]["mistakes"]
        return mistake["title"]

    titles = SOFTMAX.mistakes["global-max"].title
    turkish = {"Accept-Language": "tr-TR,tr;q=0.9,en;q=0.8"}
    first = api.submit(GLOBAL_MAX, headers=turkish)
    assert title(first) == titles["tr"]
    assert title(api.fetch(first.json()["id"])) == titles["en"]
    assert title(api.submit(GLOBAL_MAX, headers=turkish, lang="en")) == titles["en"]


@pytest.mark.both_databases
def test_a_hundred_copies_at_once_get_identical_verdicts(api):
    responses = at_once(100, lambda n: api.submit(GLOBAL_MAX, learner=f"learner-{n}"))
    assert {response.status_code for response in responses} == {201}
    assert len({response.json()["id"] for response in responses}) == 100
    [report] = {json.dumps(response.json()["report"]) for response in responses}
    assert [mistake["id"] for mistake in json.loads(report)["mistakes"]] == ["global-max"]


@pytest.mark.both_databases
def test_unprintable_output_is_stored_and_the_verdict_stands(api):
    noise = "import sys\nprint('\\0\\x1b')\ntry: print('\\ud800')\nexcept ValueError: pass\n"
    assert api.submit(noise + RIGHT).json()["report"]["passed"]
    raises = "def softmax(logits):\n    raise ValueError('\\0\\ud800')"
    assert api.submit(raises).json()["report"]["status"] == "error"


def test_exercises_are_listed_a_page_at_a_time(tmp_path, grader):
    exercises = [Exercise.from_files(slug, SOFTMAX.files) for slug in ("c", "a", "b")]
    with serving(tmp_path, grader, exercises) as site, site.api() as api:
        first = api.get("/api/v1/exercises?limit=2").json()
        second = api.get("/api/v1/exercises", params={"limit": 2, "cursor": first["next"]}).json()
    assert [item["slug"] for item in first["items"] + second["items"]] == ["a", "b", "c"]
    assert second["next"] is None


def test_an_exercise_comes_without_its_answer(api):
    exercise = api.get("/api/v1/exercises/softmax?lang=tr").json()
    assert exercise["statement"] == SOFTMAX.statement["tr"]
    assert exercise["starter"] == SOFTMAX.starter
    assert not {SOFTMAX.files["solution.py"], SOFTMAX.explanation["tr"]} & {
        *map(str, exercise.values())
    }


@pytest.mark.parametrize("token", [None, "ndk_wrong"])
def test_every_endpoint_needs_a_token(site, token):
    with Client(site.url, token) as client:
        paths = client.get("/openapi.json").json()["paths"]
        routes = [(method, path) for path in paths if "/api/" in path for method in paths[path]]
        assert {problem(client.request(*route)) for route in routes} == {(401, "bad-token")}


def test_a_sign_in_cookie_is_no_token(learner):
    assert problem(learner.get("/api/v1/exercises")) == (401, "bad-token")


def test_a_token_cannot_fetch_what_others_submitted(site, api, learner):
    from_page = learner.post("/exercises/softmax", data={"code": RIGHT}).url.path.split("/")[-1]
    with site.api() as other:
        from_other = other.submit().json()["id"]
    for id in (from_page, from_other):
        assert problem(api.fetch(id)) == (404, "no-such-submission")


def test_a_learner_id_does_not_reach_the_account_of_that_name(api, learner):
    id = api.submit(learner=learner.username).json()["id"]
    assert learner.get(f"/submissions/{id}").status_code == 404


@pytest.mark.both_databases
def test_only_three_of_a_learners_racing_submissions_are_accepted(site, api):
    with site.grader.held(), site.api() as other:
        responses = at_once(10, lambda _: api.submit(wait=0))
        assert api.submit(learner="grace", wait=0).status_code == 201
        assert other.submit(wait=0).status_code == 201
    refused = [response for response in responses if response.status_code != 201]
    assert [problem(response) for response in refused] == [(429, "too-many-unfinished")] * 7
    assert refused[0].headers["Retry-After"] == "1"


def test_the_thirty_first_submission_in_a_minute_is_refused_but_our_faults_are_free(
    site, api, clock
):
    clock.stop()
    site.grader.faults += ["broken"] * 3
    assert api.submit().json()["report"]["status"] == "internal"
    assert {api.submit("").status_code for _ in range(30)} == {201}
    refused = api.submit()
    assert problem(refused) == (429, "too-many-submissions")
    clock.advance(seconds=int(refused.headers["Retry-After"]))
    assert api.submit().status_code == 201


@pytest.mark.both_databases
def test_racing_requests_with_one_idempotency_key_make_one_submission(api):
    responses = at_once(10, lambda _: api.submit(headers={"Idempotency-Key": "k"}))
    assert {response.status_code for response in responses} == {201}
    assert len({response.json()["id"] for response in responses}) == 1


def test_an_idempotency_key_belongs_to_one_body_and_one_token(site, api):
    key = {"Idempotency-Key": "k"}
    first = api.submit(headers=key).json()
    assert problem(api.submit(GLOBAL_MAX, headers=key)) == (422, "idempotency-key-reused")
    assert problem(api.submit(learner="grace", headers=key)) == (422, "idempotency-key-reused")
    with site.api() as other:
        assert other.submit(headers=key).json()["id"] != first["id"]


@pytest.mark.both_databases
def test_a_refused_request_does_not_use_up_its_idempotency_key(api):
    key = {"Idempotency-Key": "k"}
    assert api.submit("\0", headers=key).status_code == 422
    assert api.submit(headers=key).status_code == 201


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/courses", {"title": "Once"}),
        ("/people", {"username": "made-once"}),
        ("/tokens", {"name": "once"}),
        ("/sign-in-links", {"learner": "ada", "exercise": "softmax"}),
        ("/courses/{course_id}/members", {"learner": "ada"}),
        ("/courses/{course_id}/assignments", {"title": "A", "tasks": [{"exercise": "softmax"}]}),
        ("/courses/{course_id}/exercises", {"name": "rows"}),
        ("/courses/{course_id}/regrades", {"exercise": "softmax"}),
        ("/courses/{course_id}/grades/{task_id}/{person_id}/overrides", OVERRIDE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_repeat_creates_nothing_and_its_key_serves_no_other_request(site, api, path, body):
    course = Class.at(site)
    task, ada = course.assign(), enrol(api, course, "first")
    api.submit(learner="first")
    path = path.format(course_id=course.id, task_id=task.id, person_id=ada["person_id"])
    first, again = (post(api, path, "k", **body).raise_for_status().json() for _ in range(2))
    moving = {"token", "stage", "done", "total"} | ({"link"} if path == "/people" else set())
    assert first | dict.fromkeys(moving) == again | dict.fromkeys(moving)
    assert again.get("token") is None
    assert problem(post(api, "/courses", "k", title="Other")) == (422, "idempotency-key-reused")


@pytest.mark.both_databases
def test_racing_requests_with_one_key_make_one_course(api):
    answers = at_once(8, lambda _: post(api, "/courses", "k", title="Raced").json())
    assert len({answer["id"] for answer in answers}) == 1


@pytest.mark.both_databases
def test_a_courses_own_exercise_is_open_to_the_tokens_that_reach_the_course(site, api):
    ours, theirs = Class.at(site), Class.at(site)
    slug = f"own-{ours.id}"
    with site.service.database.write() as session:
        make_current(session, Exercise.from_files(slug, SOFTMAX.files), ours.id)
    body = {"exercise": slug, "code": RIGHT, "learner": "new"}
    assert post(api, "/submissions?wait=60", **body).json()["report"]["passed"]
    with narrowed(api, course_id=ours.id) as near, narrowed(api, course_id=theirs.id) as far:
        assert post(near, "/submissions", **body).status_code == 201
        assert problem(post(far, "/submissions", **body)) == (404, "no-such-exercise")
        assert problem(far.get(f"/api/v1/exercises/{slug}")) == (404, "no-such-exercise")


@pytest.mark.both_databases
def test_submissions_are_listed_newest_first_and_filtered(site, api):
    course = Class.at(site)
    task = course.assign()
    enrol(api, course)
    wrong, right, practice = (
        api.submit(*each).json() for each in [(GLOBAL_MAX,), (RIGHT,), (RIGHT, "grace")]
    )

    def found(path="/submissions", caller=api, **filters):
        return [item["id"] for item in items(caller, path, limit=1, **filters)]

    assert found() == [practice["id"], right["id"], wrong["id"]]
    assert found(learner="grace") == found(since=practice["created_at"]) == [practice["id"]]
    assert found(mistake="global-max") == found(status="failed") == [wrong["id"]]
    in_course = f"/courses/{course.id}/submissions"
    assert found(in_course) == found(task_id=task.id) == [right["id"], wrong["id"]]
    with site.api() as other:
        assert found(caller=other) == found(in_course, other, learner="ada") == []
        assert {item["learner"] for item in items(other, in_course)} == {None}


@pytest.mark.both_databases
def test_people_and_members_are_filtered_and_show_only_the_callers_own_ids(site, api):
    course = Class.at(site)
    ada, grace = enrol(api, course, section="A"), enrol(api, course, "grace", role="assistant")
    path = f"/courses/{course.id}/members"
    assert items(api, path, section="A") == items(api, path, learner="ada") == [ada]
    assert items(api, path, role="assistant") == [grace]
    assert [p["id"] for p in items(api, "/people", learner="ada")] == [ada["person_id"]]
    assert items(api, "/people", course_id=course.id, has_account=True) == []
    with site.api() as other:
        [seen] = items(other, "/people", course_id=course.id, q="grace")
    assert (seen["id"], seen["learner"]) == (grace["person_id"], None)


def test_the_source_limit_counts_bytes(api):
    longest = RIGHT + "#" * (MAX_SOURCE_BYTES - len(RIGHT))
    assert api.submit(longest).json()["report"]["passed"]
    assert problem(api.submit(longest[:-1] + "ş")) == (413, "source-too-large")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_huge_body_is_refused(api, chunked):
    body = b" " * (9 * MAX_SOURCE_BYTES)
    response = api.post(SUBMISSIONS, content=iter([body]) if chunked else body, headers=JSON)
    assert problem(response) == (413, "body-too-large")


@pytest.mark.both_databases
@pytest.mark.parametrize("field", ["exercise", "code", "learner"])
@pytest.mark.parametrize("value", ["a\0", "a\ud800", None, ["a"], float("nan")], ids=ascii)
def test_a_field_that_is_not_text_is_refused(api, field, value):
    body = {"exercise": "softmax", "code": RIGHT, "learner": "ada", field: value}
    assert problem(api.post(SUBMISSIONS, content=json.dumps(body), headers=JSON))[0] in (404, 422)


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[]", b"[" * 100_000], ids=len)
def test_a_body_that_is_not_a_json_object_is_refused(api, body):
    assert problem(api.post(SUBMISSIONS, content=body, headers=JSON))[0] in (400, 422)


def test_a_missing_field_is_named(api):
    response = api.post(SUBMISSIONS, json={"exercise": "softmax", "learner": "ada"})
    assert list(response.json()["errors"]) == ["body.code"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("method", "path", "expected"),
    [
        ("GET", "/nowhere", (404, "not-found")),
        ("GET", "/api/v1/nowhere", (404, "not-found")),
        ("GET", "/api/v1/exercises/%00", (404, "no-such-exercise")),
        ("GET", "/api/v1/exercises?cursor=%00", (422, "invalid-request")),
        ("GET", "/api/v1/exercises?lang=de", (422, "invalid-request")),
        ("GET", "/api/v1/submissions/%00%ED%A0%80", (404, "no-such-submission")),
        ("GET", "/api/v1/submissions/0?wait=nan", (422, "invalid-request")),
        ("DELETE", "/api/v1/exercises", (405, "method-not-allowed")),
    ],
)
def test_every_error_is_a_problem_document(api, method, path, expected):
    assert problem(api.request(method, path)) == expected


@pytest.mark.both_databases
def test_a_bug_of_ours_is_a_problem_document_that_gives_nothing_away(api, monkeypatch):
    monkeypatch.setattr("app.web.api.exercises.pick", lambda *_: {}["secret"])
    response = api.get("/api/v1/exercises")
    assert problem(response) == (500, "our-fault")
    assert "secret" not in response.text


def test_the_health_check_needs_no_token(visitor):
    eventually(lambda: visitor.get("/healthz").json() == {"status": "ok"})
