"""What any form does when it is repeated late, fails, or is sent after its sign-in has ended."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete, func, select
from sqlalchemy.exc import OperationalError

from app.accounts import sign_ins, tokens
from app.courses import settings
from app.models.courses import Course
from app.models.people import Account, SignIn
from app.models.sent_forms import SentForm
from app.web.pages.page import SIGN_IN_COOKIE
from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.callers import made
from tests.app.forms import form_at, form_in
from tests.app.receivers import receiving

LONG_TITLE = "Machine learning for the second year, in the evenings"


@pytest.fixture
def admin(site, learner):
    with site.service.database.write() as session:
        account = session.scalar(select(Account).filter_by(username=learner.username))
        account.is_administrator = True
    learner.person_id = account.person_id
    return learner


def count(site, table, **where):
    with site.service.database.read() as session:
        return session.scalar(select(func.count()).select_from(table).filter_by(**where))


def token_in(response):
    return re.search(r'id="new-token">([^<]+)', response.text)[1]


def test_a_kept_secret_is_unreadable_in_the_database_and_only_its_reader_s(site, admin, clock):
    form = form_at(admin, "/admin/tokens")
    answer = form.send(name="kept", scopes="admin")
    secret, address = token_in(answer), re.search(r"/answer\?t=\w+", answer.text)[0]
    with site.service.database.read() as session:
        stored = repr(session.execute(select(SentForm.__table__)).all())
    assert secret not in stored and address.partition("=")[2] not in stored
    assert token_in(admin.get(address)) == secret
    with site.learner() as other, site.visitor() as stranger:
        assert [client.get(address).status_code for client in (other, stranger)] == [404, 404]

    clock.advance(minutes=31)
    late = form.send(name="kept", scopes="admin")
    assert late.status_code == 409 and "already sent" in late.text and secret not in late.text
    assert admin.get(address).status_code == 404
    with site.service.database.read() as session:
        assert tokens.find(session, secret)


@pytest.mark.both_databases
def test_of_many_repeats_at_once_one_is_carried_out(site, admin):
    form = form_at(admin, "/courses")
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: form.send(title="Clicked in haste"), range(6)))
    assert len({answer.headers["Location"] for answer in answers}) == 1
    assert count(site, Course, title="Clicked in haste") == 1


def test_an_erasure_drops_the_kept_pages_that_may_name_the_person(site, admin, api):
    answer = form_at(admin, "/admin/people/new").send(username="soon-gone")
    address = re.search(r"/answer\?t=\w+", answer.text)[0]
    assert "soon-gone" in admin.get(address).text
    [person] = api.get("/api/v1/people", params={"q": "soon-gone"}).json()["items"]
    api.delete(f"/api/v1/people/{person['id']}").raise_for_status()
    assert admin.get(address).status_code == 404


def test_the_same_content_from_a_page_opened_anew_is_carried_out_anew(site, admin):
    for _ in range(2):
        form_at(admin, "/courses").send(title="Twice on purpose")
    assert count(site, Course, title="Twice on purpose") == 2


def test_a_form_that_met_a_failure_is_held_and_can_be_sent_again(site, admin, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError("", None, OSError("the disk is full"))

    form = form_at(admin, "/courses")
    with monkeypatch.context() as patch:
        patch.setattr(settings, "create", fail)
        failed = form.send(title=LONG_TITLE + "!")
    assert failed.status_code == 503
    assert form_in(admin, failed, "/courses").send().status_code == 303
    assert count(site, Course, title=LONG_TITLE + "!") == 1


def test_a_stranger_s_forms_leave_nothing_behind(site, visitor):
    before = count(site, SentForm)
    form_at(visitor, "/", "/language").send()
    refused = form_at(visitor, "/sign-in").send(username="nobody", password="wrong")
    assert count(site, SentForm) <= before
    back = form_in(visitor, refused, "/language").send().headers["Location"]
    assert visitor.get(back).status_code == 200


def test_a_password_is_never_held_in_a_page(site, learner):
    form = form_at(learner, "/account/password")
    learner.cookies.clear()
    answer = form.send(current="the old one, a long one with many words in it", password="the new")
    assert answer.status_code == 403
    assert "the old one" not in answer.text and "the new" not in answer.text


def test_a_value_out_of_range_is_named_in_the_page_s_language(admin):
    form_at(admin, "/", "/language").send(language="tr")
    answer = form_at(admin, "/admin/tokens").send(name="x", scopes="admin", days="99999")
    assert f"99999 burası için çok büyük. En çok {tokens.MAX_DAYS} olabilir." in answer.text


def test_a_body_past_its_limit_is_told_the_limit(admin):
    answer = admin.post("/courses", data={"title": "x" * 2**21})
    assert answer.status_code == 413 and "larger than the 1 MiB" in answer.text


def test_a_stale_page_of_rights_changes_only_what_was_ticked(site, admin):
    with site.learner() as other, site.service.database.write() as session:
        account = session.scalar(select(Account).filter_by(username=other.username))
        account.is_administrator = True
    page = f"/admin/people/{account.person_id}"
    stale = form_at(admin, page)
    form_at(admin, page).send(is_administrator=None)
    stale.send(may_teach="on")
    assert count(site, Account, username=other.username, is_administrator=False, may_teach=True)


def test_a_stale_form_asks_first_and_going_back_keeps_what_was_typed(admin, api):
    with receiving() as receiver:
        id = made(api, "/webhooks", url=receiver.url)["id"]
        page, path = f"/admin/webhooks/{id}", f"/api/v1/webhooks/{id}"
        stale = form_at(admin, page)
        form_at(admin, page).send(url=f"{receiver.url}/newer")
        asked = stale.send(url=f"{receiver.url}/mine")
        assert "changed after you opened" in asked.text
        back = form_in(admin, asked, page).send("declined")
        assert "Nothing was changed" in back.text and f'value="{receiver.url}/mine"' in back.text
        assert api.get(path).json()["url"].endswith("/newer")
        form_in(admin, asked, page).send("agreed")
        assert api.get(path).json()["url"].endswith("/mine")
        api.delete(path).raise_for_status()


def test_a_stale_webhook_form_keeps_newer_events_even_after_a_refusal(admin, api):
    with receiving() as receiver:
        both = ["submission.graded", "grade.changed"]
        id = made(api, "/webhooks", url=receiver.url, events=both)["id"]
        page, path = f"/admin/webhooks/{id}", f"/api/v1/webhooks/{id}"
        stale = form_at(admin, page)
        api.patch(path, json={"events": both[:1]}).raise_for_status()
        refused = stale.send(url="no address")
        assert refused.status_code == 422
        form_in(admin, refused, page).send(url=f"{receiver.url}/mine")
        saved = api.get(path).json()
        assert (saved["url"], saved["events"]) == (f"{receiver.url}/mine", both[:1])
        api.delete(path).raise_for_status()


def test_in_a_browser_a_form_outlives_its_sign_in_and_a_secret_its_reload(site, admin, new_page):
    page = new_page(site, admin, expected=["403"], viewport=PHONE)
    page.goto("/courses")
    page.locator("[name=title]").fill("Short")
    with site.service.database.write() as session:
        session.execute(delete(SignIn).filter_by(person_id=admin.person_id))
        secret = sign_ins.start(session, admin.person_id)
    page.locator("[name=title]").press("Enter")
    expect(page.get_by_label("What you typed")).to_have_value("Short")
    assert_accessible(page)
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": secret, "url": site.url}])
    button(page, "Send it again").dblclick()
    expect(page.get_by_role("link", name="Settings").first).to_be_attached()
    assert count(site, Course, title="Short") == 1

    page.goto("/admin/tokens")
    page.locator("[name=name]").fill("reloaded")
    page.locator("[name=scopes]").first.check()
    page.locator("[name=name]").press("Enter")
    token = page.locator("#new-token").inner_text()
    page.wait_for_url("**/answer?t=*")
    page.goto("/admin")
    page.go_back()
    page.reload()
    expect(page.locator("#new-token")).to_have_text(token)
    button(page, "Türkçe").click()
    expect(page.locator("html")).to_have_attribute("lang", "tr")
    expect(page.locator("#new-token")).to_have_text(token)
