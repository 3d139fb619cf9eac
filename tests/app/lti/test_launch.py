"""Launches over plain HTTP requests: who arrives as what, and what is refused."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from app.models.assignments import Assignment, Extension, Task
from app.models.courses import Member
from app.models.lti import LtiContext, LtiPerson
from app.web.pages.page import SIGN_IN_COOKIE
from tests.app.lti.launching import (
    FIXTURES,
    FRAMED,
    SOFTMAX,
    details_of,
    framers_of,
    step_of,
    text_of,
)
from tests.app.lti.platform_courses import LTI, VOCABULARY
from tests.app.lti.platform_http import Form

admin, canvas, either, moodle = FIXTURES


def seat(site, course, user):
    query = select(Member).join(LtiPerson, LtiPerson.person_id == Member.person_id)
    query = query.join(LtiContext, LtiContext.course_id == Member.course_id)
    with site.service.database.read() as session:
        return session.scalar(
            query.where(LtiPerson.sub == user.sub, LtiContext.context_id == course.id)
        )


def one_link(lms, **custom):
    course = lms.course()
    return course.enrol(), course.link(SOFTMAX | custom)


def visit(lms, client, user, link):
    """The headers with which the page in the frame would ask."""
    signed = lms.signed_launch(client, user, link, storage=False)
    (proof,) = (c.value for c in client.cookies.jar if c.name.startswith("ndkata_launch"))
    answer = client.post(signed.action, data=signed.fields | {"proof": proof}, headers=FRAMED)
    assert SIGN_IN_COOKIE not in answer.cookies
    return {"Authorization": f"Bearer lms_visit.POST.{step_of(answer)['visit']}."}


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_launch_leads_to_the_editor_and_to_the_same_task_each_time(either, visitor, method):
    ada, link = one_link(either)
    first, second = (either.launch(visitor, ada, link, method=method) for _ in range(2))
    assert first.headers["Location"] == second.headers["Location"]
    page = visitor.get(first.headers["Location"])
    assert "Counts for" in page.text and "Ada Lovelace" in page.text
    assert framers_of(page) == ["'none'"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("changes", "code", "said"),
    [
        ({"age_seconds": 600}, "expired", "clocks"),
        ({"age_seconds": -600}, "too-early", "clocks"),
        ({"claims": {"exp": None}}, "bad-claim", "exp"),
        ({"claims": {"aud": "another"}}, "wrong-audience", "another"),
        ({"claims": {"azp": "another"}}, "wrong-audience", "another"),
        ({"claims": {"iss": "https://other.test"}}, "wrong-issuer", "other.test"),
        ({"claims": {"nonce": "old"}}, "wrong-nonce", "another launch"),
        ({"claims": {"sub": "a\0b"}}, "bad-claim", "sub"),
        ({"claims": {LTI + "version": "1.1"}}, "bad-claim", "version"),
        ({"claims": {LTI + "resource_link": None}}, "bad-claim", "resource_link"),
        ({"claims": {LTI + "deployment_id": "<99>"}}, "unknown-deployment", "<99>"),
        ({"claims": {LTI + "target_link_uri": "https://x.test/"}}, "wrong-target", "x.test"),
        ({"error": "login_required"}, "platform-error", "login_required"),
    ],
)
def test_a_bad_launch_is_refused_with_a_reason_that_the_administrator_sees_too(
    moodle, visitor, admin, changes, code, said
):
    answer = moodle.launch(visitor, *one_link(moodle), **changes)
    assert (answer.status_code, text_of(answer, "code")) == (400, f"lti-{code}")
    assert said in text_of(answer, "reason")
    assert SIGN_IN_COOKIE not in visitor.cookies
    assert text_of(answer, "reason") in html.unescape(admin.get("/admin/lms").text)


def test_several_audiences_need_an_authorised_party_and_clocks_may_differ_a_little(moodle, visitor):
    ada, link = one_link(moodle)
    both = {"aud": [moodle.client_id, "another"]}
    assert "azp" in text_of(moodle.launch(visitor, ada, link, claims=both), "reason")
    named = both | {"azp": moodle.client_id}
    assert moodle.launch(visitor, ada, link, claims=named, age_seconds=-50).status_code == 303


def test_a_wrongly_signed_launch_is_refused(moodle, visitor):
    ada, link = one_link(moodle)
    for known_id, code in ((True, "lti-bad-signature"), (False, "lti-unknown-key")):
        answer = moodle.launch(visitor, ada, link, key=moodle.forged_key(known_id))
        assert text_of(answer, "code") == code
    signed = moodle.signed_launch(visitor, ada, link)
    unsigned = f"eyJhbGciOiJub25lIn0.{signed.fields['id_token'].split('.')[1]}."
    assert text_of(signed.send(visitor, id_token=unsigned), "code") == "lti-bad-token"


def test_the_platforms_keys_are_kept_and_fetched_again_for_a_new_one_but_not_for_each(
    canvas, visitor
):
    ada, link = one_link(canvas)
    for rotates in (False, False, True):
        if rotates:
            canvas.rotate_keys()
        assert canvas.launch(visitor, ada, link).status_code == 303
    canvas.launch(visitor, ada, link, key=canvas.forged_key(known_id=False))
    assert len(canvas.asked("/jwks")) == 2


@pytest.mark.both_databases
def test_a_launch_works_once_even_when_it_is_sent_many_times_at_once(site, moodle, visitor):
    signed = moodle.signed_launch(visitor, *one_link(moodle))

    def send(_):
        with site.visitor(cookies=dict(visitor.cookies)) as client:
            return text_of(signed.send(client), "code") or "in"

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(send, range(4))) == ["in", *["lti-replayed"] * 3]


def test_a_launch_works_only_in_its_own_browser_and_tabs_do_not_collide(site, moodle, visitor):
    ada, link = one_link(moodle)
    first, second = (moodle.signed_launch(visitor, ada, link) for _ in range(2))
    with site.visitor() as other:
        assert text_of(first.send(other), "code") == "lti-other-browser"
        other.headers["Sec-Fetch-Site"] = "cross-site"
        for proof in visitor.cookies.values():
            assert text_of(first.send(other, proof=proof), "code") == "lti-other-browser"
    assert [form.send(visitor).status_code for form in (second, first)] == [303, 303]


@pytest.mark.both_databases
def test_requests_that_come_from_no_known_launch_are_told_so(visitor):
    for form, code in [
        (Form("/lti/login", {}), "incomplete"),
        (Form("/lti/login", {"iss": "https://\0.test", "login_hint": "1"}), "unknown-platform"),
        (Form("/lti/launch", {"state": "x"}), "incomplete"),
        (Form("/lti/launch", {"state": "x", "id_token": "y"}), "unknown-state"),
    ]:
        assert text_of(form.send(visitor), "code") == f"lti-{code}"


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["membership#Instructor"], "instructor"),
        (["membership#Instructor", "membership/Instructor#TeachingAssistant"], "assistant"),
        (["membership#Learner", "membership/Instructor#TeachingAssistant"], "learner"),
        (["membership#Learner", "institution/person#Instructor"], "learner"),
        (["system/person#Administrator", "institution/person#Instructor"], None),
        (["membership#Mentor"], None),
    ],
)
def test_roles_come_from_the_course_alone(site, moodle, visitor, roles, role):
    moodle.tool.scopes.clear()  # Or its roster would have a say too.
    ada, link = one_link(moodle)
    claims = {LTI + "roles": [VOCABULARY + each for each in roles]}
    target = moodle.launch(visitor, ada, link, claims=claims).headers["Location"]
    assert getattr(seat(site, link.course, ada), "role", None) == role
    assert ("/gradebook" in visitor.get(target).text) == (role in ("instructor", "assistant"))
    assert visitor.get("/admin").status_code == 403


def test_a_person_is_their_sub_on_one_platform_whatever_their_email(site, moodle, canvas, visitor):
    people = set()
    for lms, sub in ((moodle, "7"), (moodle, "8"), (canvas, "7")):
        course = lms.course()
        user = course.enrol(name=None, email="ada@example.edu", sub=sub)
        lms.launch(visitor, user, course.link(SOFTMAX))
        people.add(seat(site, course, user).person_id)
        assert seat(site, course, user).name.startswith("LMS ")
    assert len(people) == 3


@pytest.mark.both_databases
def test_a_launch_with_nobody_signed_in_shows_the_exercise_to_nobody(moodle, visitor):
    ada, link = one_link(moodle)
    moodle.launch(visitor, ada, link)
    page = visitor.get(moodle.launch(visitor, None, link).headers["Location"])
    assert "Sign in and submit" in page.text and "Ada" not in page.text


@pytest.mark.both_databases
def test_a_person_from_an_lms_cannot_be_given_away_by_invitation(site, moodle, visitor, admin):
    ada, link = one_link(moodle)
    moodle.launch(visitor, ada, link)
    member = seat(site, link.course, ada)
    answer = admin.post(f"/courses/{member.course_id}/people/{member.id}/invitation")
    assert answer.status_code == 409


@pytest.mark.both_databases
def test_a_due_date_is_attached_only_if_given_and_a_learners_own_stays_theirs(
    site, canvas, visitor
):
    ada, link = one_link(canvas, due="$ResourceLink.submission.endDateTime", points="25")
    teacher = link.course.enrol("instructor")
    task_id = re.search(r"task=(\d+)", canvas.launch(visitor, ada, link).headers["Location"])[1]

    def terms():
        query = select(Task.points, Assignment.due_at, Extension.due_at).join_from(Task, Assignment)
        with site.service.database.read() as session:
            return session.execute(query.outerjoin(Extension).where(Task.id == int(task_id))).one()

    assert terms() == (25, None, None)
    first, second = (datetime(2090, 3, day, tzinfo=UTC) for day in (1, 8))
    for user, due in ((teacher, first), (ada, second)):
        link.custom["due"] = due.isoformat()
        canvas.launch(visitor, user, link)
    assert terms() == (25, first, second)


def test_a_visit_is_framed_by_its_platform_alone_and_never_meets_a_password_sign_in(
    canvas, visitor, admin
):
    headers = visit(canvas, visitor, *one_link(canvas))
    page = admin.get("/exercises/softmax", headers=headers)
    assert "Ada Lovelace" in page.text and "Administration" not in page.text
    assert framers_of(page) == [canvas.url]
    assert "Set-Cookie" not in page.headers
    for path in ("/admin", "/account", "/sign-in"):
        assert admin.get(path, headers=headers).status_code == 403
    planted = admin.get("/", headers=headers | {"Sec-Fetch-Site": "cross-site"})
    assert "Ada Lovelace" not in planted.text and framers_of(planted) == ["'none'"]


@pytest.mark.both_databases
def test_switching_a_platform_off_ends_its_visits_and_its_launches(moodle, visitor, admin):
    headers = visit(moodle, visitor, *one_link(moodle))
    admin.post(moodle.form, data=details_of(moodle) | {"is_off": "on"})
    page = visitor.get("/exercises/softmax", headers=headers)
    assert "visit has ended" in text_of(page, "reason") and framers_of(page) == [moodle.url]
    login = {"iss": moodle.issuer, "client_id": moodle.client_id, "login_hint": "1"}
    assert text_of(visitor.post("/lti/login", data=login), "code") == "lti-switched-off"
