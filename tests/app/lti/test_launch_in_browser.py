"""In Chromium, in a frame on another site, with third-party cookies blocked."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.browsing import assert_accessible, button, editor, tab
from tests.app.lti.launching import FIXTURES, SOFTMAX, administrator, connected, text_of
from tests.app.lti.platform import running
from tests.app.sites import RIGHT, eventually

admin, canvas, either, moodle = FIXTURES

NO_COOKIES = "Object.defineProperty(document, 'cookie', {get: () => '', set() {}})"


@pytest.fixture
def page(new_page):
    page = new_page(expected=["404"])  # The platform has no icon.
    controls = {
        "enableThirdPartyCookieRestriction": True,
        "disableThirdPartyCookieMetadata": True,
        "disableThirdPartyCookieHeuristics": True,
    }
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCookieControls", controls)
    return page


def framed(page, address):
    page.goto(address)
    return page.frame_locator("[name=tool]")


def write(page, tool, code):
    editor(tool).press("Control+a")
    page.keyboard.insert_text(code)


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
def test_a_learner_does_everything_in_the_frame_and_the_grade_arrives(illustrated_site, page, kind):
    site, addresses = illustrated_site, []
    page.on("request", lambda sent: addresses.append(sent.url + sent.headers.get("referer", "")))
    with administrator(site) as admin, connected(site, admin, kind) as lms:
        course = lms.course()
        ada, link = course.enrol(), course.link(SOFTMAX)
        tool = framed(page, lms.page(ada, link))
        write(page, tool, RIGHT)
        expect(tool.locator("#draft-state")).to_contain_text("draft saved")
        frame = page.frame("tool")
        frame.evaluate("document.cookie = 'third=1; Secure; SameSite=None'")
        assert "third" not in frame.evaluate("document.cookie"), "they must really be blocked"
        secret = tool.locator("[name=lms-visit]").get_attribute("content").split(".")[1]

        button(tool, "Run").click()
        expect(tool.locator("#run-result .summary")).to_be_visible()
        tool.get_by_role("link", name="Read the lesson").click()
        expect(tool.locator("article.lesson")).to_be_visible()
        frame.evaluate("history.back()")
        expect(editor(tool)).to_contain_text("shifted")
        button(tool, "Submit").click()
        expect(tool.locator("#heading")).to_contain_text("Solved")
        tab(tool, "History").click()
        expect(tool.locator(".attempt")).to_have_count(1)
        button(tool, "Türkçe").click()
        expect(button(tool, "Gönder")).to_be_visible()
        with frame.expect_navigation():
            frame.evaluate("location.reload()")
        expect(editor(tool)).to_contain_text("shifted")

        eventually(lambda: link.grade(ada) == 100)
        assert [address for address in addresses if secret in address] == []
        assert "ndkata_sign_in" not in [cookie["name"] for cookie in page.context.cookies()]


def test_platform_storage_is_enough_where_the_frame_gets_no_cookie_at_all(canvas, page):
    page.add_init_script(NO_COOKIES)
    course, proofs = canvas.course(), []
    page.on("request", lambda sent: "proof=" in (sent.post_data or "") and proofs.append(sent))

    def lose_cookies(route):
        page.context.clear_cookies()
        route.continue_()

    page.route(re.compile("/authorise"), lose_cookies)
    tool = framed(page, canvas.page(course.enrol(), course.link(SOFTMAX)))
    expect(tool.locator("#terms")).to_contain_text("Counts for")
    assert len(proofs) == 1


def test_with_neither_storage_nor_cookies_the_launch_goes_on_in_a_new_tab(canvas, page):
    page.add_init_script(NO_COOKIES)
    course = canvas.course()
    tool = framed(page, canvas.page(course.enrol(), course.link(SOFTMAX), storage=False))
    with page.context.expect_page() as opened:
        tool.get_by_role("link", name="Open in a new tab").click()
    expect(opened.value.locator("#terms")).to_contain_text("Counts for")


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
@pytest.mark.long
def test_from_one_pasted_address_to_an_instructors_gradebook(admin, page, kind):
    invitation = text_of(admin.post("/admin/lms/invitations"), "invitation")
    with running(kind) as lms:
        page.goto(lms.registration_page(invitation))
        expect(page.locator("h1")).to_have_text("Closed")
        course = lms.course()
        teacher = course.enrol("instructor")
        tool = framed(page, lms.page(teacher, course))
        tool.locator("[value=softmax]").check()
        tool.get_by_label("Points").fill("20")
        button(tool, "Add to the course").click()
        expect(tool.locator("h1")).to_have_text("Added 1")

        tool = framed(page, lms.page(teacher, course.links[0]))
        tool.get_by_role("link", name="Gradebook").click()
        tool.get_by_text("Export grades").click()
        with page.expect_download() as download:
            tool.get_by_role("link", name="CSV", exact=True).click()
        assert download.value.suggested_filename.endswith(".csv")
        tool.get_by_role("link", name="Misconceptions").click()
        expect(tool.locator("[aria-current=page]")).to_have_text("Misconceptions")
        assert lms.refusals == []


def test_the_picker_and_the_administrators_pages_are_accessible(site, moodle, admin, new_page):
    page, course = new_page(site, admin, expected=["404"]), moodle.course()
    for path in ("/admin/lms", moodle.form):
        page.goto(path)
        assert_accessible(page)
    page.goto(moodle.page(course.enrol("instructor"), course, framed=False))
    expect(page.locator("h1")).to_have_text("Pick exercises")
    assert_accessible(page)
