import pytest
from playwright.sync_api import expect

from tests.app.accounts.test_accounts import setup_link
from tests.app.browsing import PHONE, assert_accessible
from tests.app.sites import GLOBAL_MAX, PASSWORD, serving


@pytest.fixture
def site(tmp_path, grader):
    with serving(tmp_path, grader) as site:
        yield site


@pytest.mark.parametrize(
    "options",
    [{"locale": "en-GB"}, {"locale": "tr-TR", "color_scheme": "dark", "viewport": PHONE}],
    ids=["english-light-wide", "turkish-dark-phone"],
)
@pytest.mark.long
def test_every_account_page_is_accessible(site, new_page, options):
    def check(page, *addresses):
        for address in addresses:
            assert page.goto(address).ok
            assert_accessible(page)

    admin, visitor = new_page(site, **options), new_page(site, **options)
    check(admin, setup_link(site))
    admin.fill("#username", "W" * 100)
    admin.fill("#password", PASSWORD)
    admin.check("[name=sign_up]")
    admin.click("main button")
    admin.wait_for_url("/")
    admin.request.post("/exercises/softmax", form={"code": GLOBAL_MAX})
    check(admin, "/", "/progress", "/account", "/account/password", "/admin", "/admin/people")
    admin.click(".people button")
    link = admin.inner_text("#reset-link")
    admin.click("#account-menu summary")
    assert_accessible(admin)
    admin.keyboard.press("Escape")
    expect(admin.locator("#sign-out")).to_be_hidden()
    check(visitor, "/", "/?q=soft", "/sign-in", "/sign-up", link)


def test_times_are_on_the_browsers_clock_until_a_zone_is_chosen(site, learner, new_page):
    page = new_page(site, learner, timezone_id="Asia/Tokyo")
    page.goto("/account")
    expect(page.locator("#clock")).to_contain_text("UTC")
    page.reload()
    expect(page.locator("#clock")).not_to_contain_text("UTC")
    page.select_option("#time-zone", "UTC")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#clock")).to_contain_text("UTC")


def test_search_and_the_theme_work_without_javascript(site, new_page):
    page = new_page(site, java_script_enabled=False)
    page.goto("/")
    page.get_by_role("searchbox").fill("SOFTMAX")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Found: 1")).to_be_visible()
    page.click("#account-menu summary")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("[name=theme][value=dark]")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("searchbox")).to_have_value("SOFTMAX")
