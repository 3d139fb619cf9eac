"""A learner's way through the site, in a real browser."""

import pytest
from playwright.sync_api import expect

from app.accounts import sign_up
from grader.exercise import Exercise, bundled
from tests.app.browsing import PHONE, assert_accessible, button, editor, tab, write
from tests.app.sites import (
    GLOBAL_MAX,
    PASSWORD,
    RIGHT,
    SOFTMAX,
    printed_address,
    serving,
    serving_process,
)

MISTAKE = SOFTMAX.mistakes["global-max"].title


@pytest.mark.usefixtures("grader")
def test_a_first_run_goes_from_the_setup_link_to_a_pass(new_page, tmp_path):
    page = new_page()
    with serving_process(tmp_path / "data", tmp_path / "log", every_exercise=True) as server:
        page.goto(printed_address(server))
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Create the administrator").click()
        page.locator("a[href='/exercises/softmax']").first.click()
        write(page, RIGHT)
        button(page, "Submit").click()
        expect(page.locator(".status-passed .score")).to_contain_text("100%")
        page.close()


def test_a_new_learner_goes_from_sign_up_through_a_diagnosis_and_a_hint_to_a_pass(
    new_page, grader, tmp_path
):
    with serving(tmp_path, grader) as site:
        with site.service.database.write() as session:
            sign_up.set_open(session, True)
        page = new_page(site)
        page.goto("/exercises/softmax")
        write(page, GLOBAL_MAX)
        page.get_by_role("link", name="Sign up").click()
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").first.fill(PASSWORD)
        button(page, "Sign up").click()
        expect(editor(page)).to_contain_text("logits.max()")
        page.evaluate("window.neverReloaded = true")

        button(page, "Submit").click()
        mistake = page.locator("#report .mistake")
        expect(mistake.locator("h2")).to_have_text(MISTAKE["en"])
        expect(page.locator(".marked-line")).to_contain_text("logits.max()")
        expect(mistake.locator(".grid")).to_have_count(3)
        expect(mistake.locator(".wrong").first).to_have_text("✗ nan")
        assert_accessible(page)

        tab(page, "Task").click()
        expect(page.locator(".hint:visible")).to_have_count(1)
        page.get_by_text("Hint 1").click()
        expect(page.locator(".hint:visible")).to_have_count(2)
        expect(page.locator(".hint > .prose:visible")).to_have_count(1)
        assert_accessible(page)

        expect(page.locator("#solution pre")).to_have_count(0)
        write(page, RIGHT)
        button(page, "Submit").click()
        page.get_by_role("link", name="Compare with our solution").click()
        expect(page.locator("#solution > pre")).to_have_text(SOFTMAX.files["solution.py"])
        assert_accessible(page)

        tab(page, "History").click()
        expect(page.locator(".attempt h2")).to_have_text(["Attempt 2", "Attempt 1"])
        expect(page.locator(".diff del")).to_contain_text("logits.max()")
        expect(page.locator(".diff ins")).to_contain_text("logits.max(axis=1")
        page.get_by_role("link", name="Restore this code").last.click()
        expect(page.locator("#code")).to_have_value(GLOBAL_MAX)
        assert_accessible(page)
        button(page, "Undo").click()
        expect(page.locator("#code")).to_have_value(RIGHT)
        assert page.evaluate("window.neverReloaded")
        page.close()


def test_the_keyboard_alone_reaches_a_hint_a_run_a_pass_and_the_history(new_page, site, learner):
    page = new_page(site, learner, color_scheme="dark")
    page.goto("/exercises/softmax")
    keys = page.keyboard

    def tab_to(target, key="Tab"):
        target.wait_for()
        for _ in range(40):
            keys.press(key)
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"{key} never reached {target}")

    tab_to(page.locator(".hint summary").first)
    keys.press("Enter")
    expect(page.get_by_text("Hint 2")).to_be_visible()
    tab_to(editor(page))
    keys.press("Control+a")
    # The editor indents after the colon and closes the brackets.
    keys.type("import numpy as np\ndef softmax(x):\ne = np.exp(x - x.max(1)[:, None])\n")
    keys.type("return e / e.sum(1)[:, None]")
    keys.press("Control+Enter")
    expect(page.locator(".run.status-passed")).to_be_visible()
    assert_accessible(page)
    keys.press("Control+Shift+Enter")
    expect(page.locator("#report .score")).to_contain_text("100%")
    keys.press("Escape")
    tab_to(tab(page, "Report"), "Shift+Tab")
    keys.press("ArrowRight")
    expect(page.locator(".attempt")).to_have_count(1)


@pytest.mark.long
def test_a_learner_takes_the_adaboost_track_and_steps_through_their_rounds(
    new_page, grader, tmp_path
):
    slugs = ("adaboost-weights", "adaboost-stump", "adaboost")
    track = [Exercise.from_folder(bundled()[slug]) for slug in slugs]
    with serving(tmp_path, grader, track) as site, site.learner() as learner:
        page = new_page(site, learner)
        page.goto("/exercises/adaboost-weights")
        for exercise in track:
            expect(page.locator("h1")).to_have_text(exercise.manifest.title["en"])
            write(page, exercise.files["solution.py"])
            button(page, "Submit").click()
            expect(page.locator("#report .score")).to_contain_text("100%", timeout=120_000)
            if exercise is not track[-1]:
                page.get_by_role("link", name="Next:").click()
        figure = page.locator("#figures .plot:has(.player)").first
        shapes = figure.locator(".frame:visible .shapes")
        last = shapes.inner_html()
        figure.get_by_role("slider").press("Home")
        expect(figure.locator(".position")).to_have_text("Round 1")
        assert shapes.inner_html() != last
        page.goto("/exercises/adaboost-weights/lesson")
        assert_accessible(page)
        page.close()


def test_a_signed_out_learner_submits_in_turkish_on_a_phone_without_javascript(
    new_page, site, learner
):
    page = new_page(
        site, expected=["403"], locale="tr-TR", java_script_enabled=False, viewport=PHONE
    )
    page.goto("/exercises/softmax")
    page.get_by_label("Kodun").fill(GLOBAL_MAX)
    button(page, "Giriş yap ve gönder").click()
    page.get_by_label("Kullanıcı adı").fill(learner.username)
    page.get_by_label("Parola").fill(PASSWORD)
    button(page, "Giriş yap ve gönder").click()
    expect(page.locator(".mistake > h2")).to_have_text(MISTAKE["tr"])
    expect(page.locator("#run")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_exercise_page_transfers_under_250_kb_besides_its_font(new_page, site, learner):
    page = new_page(site, learner)
    page.goto("/exercises/softmax", wait_until="networkidle")
    entries = page.evaluate("performance.getEntries().map(e => [e.name, e.transferSize])")
    sizes = {name: size for name, size in entries if size}
    assert all(name.startswith(site.url) for name in sizes)
    assert sizes.pop(f"{site.url}/static/generated/maths.woff2") < 200_000
    assert sizes[f"{site.url}/static/generated/codemirror.js"] < sum(sizes.values()) < 250_000


def test_slow_figures_arrive_without_a_reload_and_the_slider_steps_through_them(
    new_page, illustrated_site
):
    with illustrated_site.learner() as learner:
        page = new_page(illustrated_site, learner)
    page.goto("/exercises/softmax")
    write(page, RIGHT)
    with illustrated_site.grader.drawing_held():
        button(page, "Submit").click()
        expect(page.get_by_text("Figures are being drawn")).to_be_visible()
        write(page, "# still typing")

    caption, slider = page.locator("#figures .caption:visible"), page.get_by_role("slider")
    expect(caption).to_have_text("<b>gap</b> 3")
    expect(editor(page)).to_be_focused()
    slider.press("ArrowLeft")
    expect(caption).to_have_text("<b>gap</b> 2")
    expect(slider).to_have_attribute("aria-valuetext", "2 of 3: <b>gap</b> 2")
    button(page, "Play").click()
    expect(caption).to_have_text("<b>gap</b> 3")
    expect(button(page, "Play")).to_be_visible()
    assert_accessible(page)


def test_a_lesson_and_its_self_test_work_on_a_phone_without_javascript(new_page, illustrated_site):
    page = new_page(java_script_enabled=False, viewport=PHONE)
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
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
