from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from app.accounts import setup, sign_ins
from app.core import throttle
from app.models.people import Person
from app.web.pages.page import SIGN_IN_COOKIE
from tests.app.sites import PASSWORD, RIGHT, serving


def sign_in(client, username, password=PASSWORD, headers=None, **fields):
    form = {"username": username, "password": password, **fields}
    return client.post("/sign-in", data=form, headers=headers)


def is_signed_in(client):
    return "Sign out" in client.get("/").text


def setup_link(site):
    with site.service.database.write() as session:
        secret = setup.issue(session)
    return secret and f"/setup?t={secret}"


@pytest.mark.both_databases
def test_the_newest_setup_link_creates_exactly_one_administrator(tmp_path, grader, database_kind):
    with serving(tmp_path, grader) as site, site.visitor() as visitor:
        site.learner().close()
        stale, link = setup_link(site), setup_link(site)

        def redeem(username, password=PASSWORD, link=link):
            return visitor.post(link, data={"username": username, "password": password}).status_code

        assert {redeem("ada", link=bad) for bad in (stale, "/setup", "/setup?t=%00")} == {404}
        assert redeem("ada", "short") == 422
        with ThreadPoolExecutor(3) as threads:
            assert sorted(threads.map(redeem, ("ada", "grace", "emmy"))) == [303, 404, 404]
        assert is_signed_in(visitor)
        assert setup_link(site) is None
    if database_kind == "sqlite":
        assert PASSWORD.encode() not in (tmp_path / "ndkata.sqlite3").read_bytes()


def test_the_cookie_is_kept_from_scripts_other_sites_and_plain_http(visitor, learner):
    response = sign_in(visitor, learner.username, headers={"X-Forwarded-Proto": "https"})
    attributes = set(response.headers["Set-Cookie"].lower().split("; "))
    assert {"httponly", "samesite=lax", "secure"} <= attributes


def test_a_site_that_is_public_over_https_keeps_its_cookie_from_plain_http(tmp_path, grader):
    public = serving(tmp_path, grader, public_url="https://kata.example.edu")
    with public as site, site.learner() as learner, site.visitor() as visitor:
        assert "Secure" in sign_in(visitor, learner.username).headers["Set-Cookie"]


def test_signing_out_ends_the_sign_in_for_a_copy_of_the_cookie_too(site, learner):
    with site.visitor(cookies=dict(learner.cookies)) as copy:
        assert is_signed_in(copy)
        learner.post("/sign-out")
        assert not is_signed_in(copy)


def test_a_sign_in_expires(learner, clock):
    clock.advance(sign_ins.LIFETIME, seconds=1)
    assert not is_signed_in(learner)


@pytest.mark.both_databases
@pytest.mark.parametrize("username", ["nobody", "a\0b"], ids=ascii)
def test_an_unknown_name_gets_the_answer_of_a_wrong_password(visitor, username):
    response = sign_in(visitor, username)
    assert response.status_code == 403
    assert "The username or the password is wrong." in response.text


def test_guessing_locks_that_account_and_no_other(site, visitor, learner):
    assert {sign_in(visitor, learner.username, "guess").status_code for _ in range(10)} == {403}
    refused = sign_in(visitor, learner.username.upper())
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    with site.learner() as classmate:
        assert sign_in(visitor, classmate.username).status_code == 303


@pytest.mark.parametrize("path", ["/sign-in", "/sign-out", "/exercises/softmax", "/setup"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "null"},
    ],
)
def test_a_post_from_another_site_is_refused(visitor, path, headers):
    response = visitor.post(path, data={"code": RIGHT}, headers=headers)
    assert response.status_code == 403
    assert "sent from another site" in response.text


def test_a_post_from_this_origin_is_accepted(site, visitor):
    assert visitor.post("/sign-out", headers={"Origin": site.url}).status_code == 303


def test_next_never_leads_off_this_site(learner):
    def destination(next):
        response = learner.get("/sign-in", params={"next": next}, follow_redirects=False)
        return response.headers["Location"]

    assert destination("/exercises/softmax?a=b") == "/exercises/softmax?a=b"
    away = ["//x.invalid", "https://x.invalid", "/\\x.invalid", "/\t/x.invalid", "/\r\nA: b", ""]
    assert {destination(next) for next in away} == {"/"}


def test_a_locked_account_opens_again_after_the_wait(visitor, learner, clock, monkeypatch):
    monkeypatch.setattr(throttle, "PASSWORDS", replace(throttle.PASSWORDS, tries=1))
    sign_in(visitor, learner.username, "guess")
    assert sign_in(visitor, learner.username).status_code == 429
    clock.advance(throttle.PASSWORDS.period)
    assert sign_in(visitor, learner.username).status_code == 303


def test_changing_the_password_ends_every_other_sign_in(site, learner, visitor):
    sign_in(visitor, learner.username)
    with site.visitor() as browser:
        sign_in(browser, learner.username)

        def change(current, password):
            form = {"current": current, "password": password}
            return browser.post("/account/password", data=form).status_code

        assert (change("guess", "yeni parola"), change(PASSWORD, "short")) == (403, 422)
        assert is_signed_in(visitor)
        assert change(PASSWORD, "yeni parola") == 303
        assert (is_signed_in(browser), is_signed_in(visitor)) == (True, False)
    assert sign_in(visitor, learner.username).status_code == 403
    assert sign_in(visitor, learner.username, "yeni parola").status_code == 303


@pytest.mark.both_databases
def test_preferences_follow_the_person_to_another_browser(learner, visitor, clock):
    form = {"name": "<b>Ayşe</b>", "language": "tr", "time_zone": "Europe/Istanbul"}
    learner.post("/account", data=form)
    learner.post("/theme", data={"theme": "dark"})
    sign_in(visitor, learner.username)
    clock.stop(datetime(2026, 3, 1, 22, tzinfo=UTC))
    page = visitor.get("/account").text
    assert "2 Mar 2026, 01:00" in page
    assert 'value="dark" selected' in page
    assert "Merhaba &lt;b&gt;Ayşe&lt;/b&gt;" in visitor.get("/").text
    assert "<b>Ayşe" not in page
    assert 'lang="tr"' in visitor.get("/nowhere").text


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "bad", [{"name": " "}, {"name": "a\0"}, {"time_zone": "../zone"}, {"theme": "x"}], ids=ascii
)
def test_a_bad_preference_is_refused_and_changes_nothing(learner, bad):
    assert learner.post("/account", data={"name": "Ada", **bad}).status_code == 422
    assert f"Hello, {learner.username}" in learner.get("/").text


@pytest.mark.both_databases
def test_a_person_without_a_password_can_be_signed_in(site):
    with site.service.database.write() as session:
        session.add(person := Person(name="Emmy"))
        session.flush()
        cookies = {SIGN_IN_COOKIE: sign_ins.start(session, person.id)}
    with site.visitor(cookies=cookies) as emmy:
        assert "Hello, Emmy" in emmy.get("/").text
        paths = ("/progress", "/account", "/account/password", "/admin")
        assert [emmy.get(path).status_code for path in paths] == [200, 200, 404, 403]


def test_an_invalid_form_is_refused_in_the_readers_language(visitor):
    page = visitor.post("/theme", data={"theme": "x"}, headers={"Accept-Language": "tr"}).text
    assert "geçersiz bir değer var" in page
    assert "Input should" not in page
