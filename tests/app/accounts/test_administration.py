import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from app.accounts import new_password
from app.core import throttle
from tests.app.accounts.test_accounts import is_signed_in, setup_link, sign_in
from tests.app.sites import GLOBAL_MAX, PASSWORD, run, serving


@pytest.fixture
def site(tmp_path, grader):
    """Of its own, since these tests change its settings."""
    with serving(tmp_path, grader) as site:
        yield site


@pytest.fixture
def admin(site):
    with site.visitor() as client:
        client.post(setup_link(site), data={"username": "root", "password": PASSWORD})
        yield client


def sign_up(client, username, **fields):
    return client.post("/sign-up", data={"username": username, "password": PASSWORD, **fields})


def reset_link(admin, username):
    page = admin.post("/admin/people", data={"username": username})
    return re.search(r"http://\S+/reset\?t=[\w-]+", page.text)[0]


@pytest.mark.both_databases
def test_sign_up_is_closed_until_an_administrator_opens_it(admin, visitor):
    assert "/sign-up" not in visitor.get("/").text
    assert (visitor.get("/sign-up").status_code, sign_up(visitor, "ada").status_code) == (403, 403)
    admin.post("/admin", data={"sign_up": "on"})
    assert "/sign-up" in visitor.get("/").text
    assert sign_up(visitor, "ROOT").status_code == 409
    assert sign_up(visitor, "ada", name="Ada Lovelace").status_code == 303
    assert "Hello, Ada Lovelace" in visitor.get("/").text
    admin.post("/admin")
    assert sign_up(visitor, "grace").status_code == 403


def test_sign_up_opened_on_the_first_run_keeps_code_and_is_limited(site, visitor, monkeypatch):
    with site.visitor() as admin:
        form = {"username": "root", "password": PASSWORD, "sign_up": "on"}
        admin.post(setup_link(site), data=form)
    monkeypatch.setattr(throttle, "SIGN_UPS", replace(throttle.SIGN_UPS, tries=1))
    kept = {"code": GLOBAL_MAX, "next": "/exercises/softmax"}
    assert "logits.max()" in visitor.post("/sign-up/with-code", data=kept).text
    visitor.follow_redirects = True
    assert 'data-mistake="global-max"' in sign_up(visitor, "ada", **kept).text
    assert sign_up(visitor, "grace").status_code == 429


def test_only_administrators_reach_their_pages(learner, visitor):
    form = {"username": learner.username, "sign_up": "on"}
    for method in ("GET", "POST"):
        for path in ("/admin", "/admin/people"):
            assert learner.request(method, path, data=form).status_code == 403
            assert visitor.request(method, path, data=form).headers["Location"][:8] == "/sign-in"


@pytest.mark.both_databases
def test_the_newest_reset_link_works_once_and_ends_other_sign_ins(admin, learner, visitor):
    stale, link = (reset_link(admin, learner.username) for _ in range(2))

    def redeem(password, link=link):
        return visitor.post(link, data={"password": password}).status_code

    assert (redeem("yeni parola", stale), redeem("short")) == (404, 422)
    assert learner.username in visitor.get(link).text
    assert is_signed_in(learner)
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(redeem, ["yeni parola"] * 3)) == [303, 404, 404]
    assert (is_signed_in(visitor), is_signed_in(learner)) == (True, False)
    assert sign_in(visitor, learner.username, "yeni parola").status_code == 303


def test_a_link_from_the_command_line_expires(tmp_path, site, learner, visitor, clock):
    link = run(tmp_path, "user", "reset", learner.username, "--url", site.url).stdout.strip()
    assert visitor.get(link).status_code == 200
    clock.advance(new_password.LINK_LIFETIME)
    assert visitor.get(link).status_code == 404
    assert run(tmp_path, "user", "reset", "nobody").returncode == 2


def test_wrong_reset_links_are_limited_and_a_good_one_still_works(admin, visitor):
    answers = [visitor.get("/reset?t=wrong").status_code for _ in range(21)]
    assert answers == [404] * 20 + [429]
    assert visitor.get(reset_link(admin, "root")).status_code == 200


def test_people_are_paged_and_found_by_name(admin, learner, monkeypatch):
    learner.post("/account", data={"name": "Işıl <i>Öz</i>"})
    found = admin.get("/admin/people", params={"q": "isil oz"}).text
    assert "Işıl &lt;i&gt;Öz" in found
    assert 'value="root"' not in found
    monkeypatch.setattr("app.accounts.directory.PAGE_SIZE", 1)
    first = admin.get("/admin/people").text
    second = admin.get(re.search('rel="next" href="(.*?)"', first)[1].replace("&amp;", "&")).text
    listed = [re.findall('name="username" value="(.*?)"', page) for page in (first, second)]
    assert listed == [["root"], [learner.username]]
    assert 'rel="next"' not in second
