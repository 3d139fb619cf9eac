"""Drafts, runs and uploads, as a learner meets them."""

import pytest
from playwright.sync_api import expect

from tests.app.browsing import PHONE, assert_accessible, button, editor, tab, write
from tests.app.sites import GLOBAL_MAX, PASSWORD, RIGHT, SOFTMAX


@pytest.fixture
def page(new_page, site, learner):
    page = new_page(site, learner, expected=["Failed to load resource"])
    page.goto("/exercises/softmax")
    return page


def holds(page, code):
    editor(page).wait_for()
    expect(page.locator("#code")).to_have_value(code)


def says(page, state):
    expect(page.locator("#draft-state")).to_have_text(f"Not submitted · {state}")


def sign_in_as(page, learner):
    cookies = [{"name": name, "value": value} for name, value in learner.cookies.items()]
    page.context.add_cookies([{**cookie, "url": str(learner.base_url)} for cookie in cookies])


def test_a_draft_outlasts_a_lost_connection_and_a_reload_then_leaves_the_browser(page, learner):
    page.route("**/draft", lambda route: route.abort())
    write(page, "# offline")
    says(page, "kept in this browser")
    page.reload()
    holds(page, "# offline")
    page.unroute("**/draft")
    says(page, "draft saved")
    assert "# offline" in learner.get("/exercises/softmax").text
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_save_whose_answer_was_lost_is_not_taken_for_another_tabs(page):
    page.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
    write(page, "# one")
    says(page, "kept in this browser")
    write(page, "# two")
    says(page, "draft saved")


def test_a_draft_outlasts_an_expired_sign_in(page, learner):
    page.context.clear_cookies()
    write(page, "# late")
    page.locator("#trouble").get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill(learner.username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    holds(page, "# late")
    says(page, "draft saved")


def test_the_next_person_at_a_computer_neither_sees_nor_receives_a_draft(page, site):
    with site.learner() as classmate:
        sign_in_as(page, classmate)
        write(page, "# mine")
        expect(page.get_by_text("Someone else has signed in")).to_be_visible()
        page.reload()
        holds(page, SOFTMAX.starter)


def test_two_tabs_do_not_overwrite_each_other_unasked(page, learner):
    other = page.context.new_page()
    other.goto("/exercises/softmax")
    write(page, "# first tab")
    says(page, "draft saved")
    write(other, "# second tab")
    expect(other.get_by_text("changed in another tab")).to_be_visible()
    assert "# first tab" in learner.get("/exercises/softmax").text
    button(other, "Keep this one").click()
    says(other, "draft saved")
    assert "# second tab" in learner.get("/exercises/softmax").text
    button(other, "Undo").click()
    holds(other, "# first tab")


def test_a_visitors_edits_outlast_a_change_of_language(new_page, site):
    page = new_page(site, viewport=PHONE)
    page.goto("/exercises/softmax")
    write(page, RIGHT)
    button(page, "Türkçe").click()
    expect(page.locator("#draft-state")).to_contain_text("Gönderilmedi")
    holds(page, RIGHT)
    assert_accessible(page)


def test_an_upload_and_a_reset_can_be_undone(page):
    def upload(content):
        file = {"name": "a.py", "mimeType": "text/x-python", "buffer": content}
        page.locator("#file").set_input_files(file)

    turkish = f"# Satırların en büyüğünü çıkarıyoruz, taşma olmasın.\n{RIGHT}"
    upload(turkish.replace("\n", "\r\n").encode("cp1254"))
    holds(page, turkish)
    upload(bytes(range(256)))
    expect(page.locator("#trouble")).to_contain_text("not text")
    button(page, "Start over").click()
    holds(page, SOFTMAX.starter)
    button(page, "Undo").click()
    holds(page, turkish)


def test_live_mode_drops_a_stale_answer_and_leaves_the_focus_alone(page, site):
    page.evaluate("""() => {
        window.shown = [];
        const result = document.getElementById("run-result");
        new MutationObserver(() => shown.push(result.firstElementChild.className))
            .observe(result, { childList: true });
    }""")
    write(page, GLOBAL_MAX)
    with site.grader.held():
        with page.expect_request("**/runs"):
            page.get_by_role("switch").check()
        write(page, RIGHT)
    expect(page.locator(".run.status-passed")).to_be_visible()
    assert page.evaluate("shown") == ["report run status-passed"]
    expect(editor(page)).to_be_focused()


def test_a_double_click_and_a_retry_make_one_submission(page):
    page.route("**/submissions", lambda route: (route.fetch(), route.abort()), times=1)
    write(page, RIGHT)
    button(page, "Submit").click()
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    button(page, "Submit").dblclick()
    expect(page.locator("#report .score")).to_be_visible()
    tab(page, "History").click()
    expect(page.locator(".attempt")).to_have_count(1)


def test_markup_in_code_output_values_and_exceptions_stays_text(page):
    markup = "</script></pre><img id=planted src=x>"
    write(page, f"print({markup!r})\ndef softmax(x):\n    raise ValueError({markup!r})\n")
    page.get_by_label("Your own call").fill(repr(markup))
    button(page, "Try it").click()
    expect(page.locator(".run .output")).to_have_text(markup)
    expect(page.locator(".run .value")).to_contain_text(markup)
    button(page, "Submit").click()
    expect(page.locator("#report .message")).to_contain_text(markup)
    page.reload()
    tab(page, "History").click()
    expect(page.locator(".attempt .whole")).to_contain_text(markup)
    expect(page.locator("#planted")).to_have_count(0)


def test_the_history_page_leads_to_an_old_report_and_restores_its_code(page, learner):
    for code in (GLOBAL_MAX, RIGHT):
        learner.post("/exercises/softmax", data={"code": code})
    page.goto("/exercises/softmax/history")
    assert_accessible(page)
    page.get_by_role("link", name="Open the report").last.click()
    expect(page.locator("#report .mistake")).to_be_visible()
    holds(page, RIGHT)
    expect(page.locator(".marked-line")).to_have_count(0)
    page.go_back()
    page.get_by_role("link", name="Restore this code").last.click()
    holds(page, GLOBAL_MAX)
    button(page, "Undo").click()
    holds(page, RIGHT)
    page.goto("/submissions/absent")
    assert_accessible(page)


def test_a_run_and_a_report_list_what_was_left_out(page):
    write(page, f"import matplotlib.pyplot as plt\n{RIGHT}\nassert False, '<b>mine</b>'")
    for action, summary in ("Run", "Right on the examples"), ("Submit", "Every check passed"):
        button(page, action).click()
        notes = page.locator(".report", has_text=summary).locator(".notes li")
        expect(notes).to_have_count(2)
        expect(notes.last).to_contain_text("Line 9 This statement was left out")
        expect(notes.last).to_contain_text("<b>mine</b>")
