import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.sites import GLOBAL_MAX, PASSWORD, RIGHT, SOFTMAX, printed_address, serving_process
from tests.support import need

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    need(path, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.mark.usefixtures("grader")
def test_a_first_run_goes_from_the_setup_link_through_a_named_mistake_to_a_pass(browser, tmp_path):
    page = browser.new_page(locale="en-GB")
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    with serving_process(tmp_path / "data", tmp_path / "log") as server:
        page.goto(printed_address(server))
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create the administrator").click()
        page.get_by_role("link", name=SOFTMAX.manifest.title["en"], exact=True).click()

        page.get_by_label("Your code").fill(GLOBAL_MAX)
        page.get_by_role("button", name="Submit").click()
        mistake = page.locator(".mistake")
        expect(mistake.locator("h2")).to_have_text(SOFTMAX.mistakes["global-max"].title["en"])
        expect(mistake.locator("mark")).to_contain_text("logits.max()")
        expect(mistake.locator(".grid")).to_have_count(3)
        expect(mistake.locator(".wrong").first).to_have_text("✗ nan", ignore_case=True)

        page.get_by_label("Your code").fill(RIGHT)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".status-passed .score")).to_contain_text("100%")
    assert complaints == []


def test_a_signed_out_learner_submits_in_turkish_on_a_phone_without_javascript(
    browser, site, learner
):
    phone = {"width": 390, "height": 800}
    page = browser.new_page(locale="tr-TR", java_script_enabled=False, viewport=phone)
    page.goto(f"{site.url}/exercises/softmax")
    page.get_by_label("Kodun").fill(GLOBAL_MAX)
    page.get_by_role("button", name="Giriş yap ve gönder").click()
    page.get_by_label("Kullanıcı adı").fill(learner.username)
    page.get_by_label("Parola").fill(PASSWORD)
    page.get_by_role("button", name="Giriş yap ve gönder").click()
    expect(page.locator(".mistake > h2")).to_have_text(SOFTMAX.mistakes["global-max"].title["tr"])
    assert page.evaluate("document.documentElement.scrollWidth") == phone["width"]


def test_edits_outlast_a_change_of_language_and_are_marked_as_not_submitted(browser, site):
    page = browser.new_page(locale="en-GB")
    page.goto(f"{site.url}/exercises/softmax")
    page.get_by_label("Your code").fill(RIGHT)
    page.get_by_role("button", name="Türkçe").click()
    expect(page.get_by_label("Kodun")).to_have_value(RIGHT)
    expect(page.get_by_text("Bu değişiklikler gönderilmedi.")).to_be_visible()


def test_slow_figures_arrive_without_a_reload_and_the_slider_steps_through_them(
    browser, illustrated_site
):
    page = browser.new_page(locale="en-GB")
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    with illustrated_site.learner() as learner:
        cookies = [{"name": name, "value": value} for name, value in learner.cookies.items()]
    page.context.add_cookies([{**cookie, "url": illustrated_site.url} for cookie in cookies])
    page.goto(f"{illustrated_site.url}/exercises/softmax")
    page.get_by_label("Your code").fill(RIGHT)
    with illustrated_site.grader.drawing_held():
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_text("Figures are being drawn")).to_be_visible()
        page.get_by_label("Your code").fill("# still typing")

    caption, slider = page.locator("#figures .caption:visible"), page.get_by_role("slider")
    expect(caption).to_have_text("<b>gap</b> 3")
    expect(page.get_by_label("Your code")).to_be_focused()
    slider.press("ArrowLeft")
    expect(caption).to_have_text("<b>gap</b> 2")
    expect(slider).to_have_attribute("aria-valuetext", "2 of 3: <b>gap</b> 2")
    page.get_by_role("button", name="Play").click()
    expect(caption).to_have_text("<b>gap</b> 3")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert complaints == []


def test_a_lesson_and_its_self_test_work_on_a_phone_without_javascript(browser, illustrated_site):
    phone = {"width": 390, "height": 800}
    page = browser.new_page(locale="en-GB", java_script_enabled=False, viewport=phone)
    page.goto(f"{illustrated_site.url}/exercises/softmax")
    page.get_by_role("link", name="Read the lesson").click()
    expect(page.locator("[data-figure=field] .frame:visible")).to_have_attribute(
        "data-position", "2 of 2"
    )
    expect(page.get_by_role("slider")).to_have_count(0)
    curves = page.locator("[data-figure=curves]")
    outer, inner = curves.bounding_box(), curves.locator(".x-label").bounding_box()
    assert inner["y"] + inner["height"] <= outer["y"] + outer["height"]
    why = page.locator(".why:visible")
    expect(why).to_have_count(0)
    page.get_by_label("Yes", exact=True).check()
    expect(why).to_have_text("✗ Not quite. Both sums grow alike.")
    page.get_by_label("cancels").check()
    expect(why).to_contain_text("✓ Right.")
    assert page.evaluate("document.documentElement.scrollWidth") == phone["width"]
