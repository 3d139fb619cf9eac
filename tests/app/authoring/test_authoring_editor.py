"""The exercise editor, in a browser."""

import tomllib

import pytest
from playwright.sync_api import expect

from app.authoring import fields
from grader.exercise import Exercise, bundled
from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.classes import Class


@pytest.fixture
def course(site):
    return Class.at(site)


@pytest.fixture
def instructor(course):
    with course.join("instructor") as client:
        yield client


@pytest.fixture
def draft(course, api):
    """The editor's address. The API has the same one."""
    slug = api.post(f"{course.api}/exercises", json={"name": "rows"}).json()["slug"]
    return f"{course.pages}/exercises/{slug}"


def save(page):
    with page.expect_navigation():
        button(page, "Save the draft").click()


def type_code(page, box, code):
    box.press("Control+a")
    page.keyboard.insert_text(code)


def test_an_instructor_writes_mends_and_publishes_an_exercise(site, course, instructor, new_page):
    page = new_page(site, instructor, viewport=PHONE)
    page.goto(f"{course.pages}/exercises")
    assert_accessible(page)
    page.get_by_label("Short name").fill("Centred rows")
    slow_script = []
    page.route("**/authoring.js*", lambda route: slow_script.append(route), times=1)
    button(page, "Start writing").click()
    page.get_by_label("Exercise title").fill('Rows, "centred"')
    page.get_by_label("What to do").fill("Subtract $\\bar{x}$ from **each** row.")
    while not slow_script:
        page.wait_for_timeout(20)
    slow_script[0].continue_()
    expect(page.locator("#statement .preview strong")).to_have_text("each")
    page.get_by_label("A new hint").fill("Think of \\ and ı.")
    page.get_by_label("Title of a new mistake").fill("Adds the mean")
    button(page, "Add the mistake").click()
    mistake = page.locator("#mistakes details[open]")
    expect(mistake.locator(".cm-content")).to_contain_text("return x - means")
    mistake.get_by_label("What to tell the learner").fill("Subtract it.")
    assert_accessible(page)
    button(page, "Publish").click()
    expect(page.locator(".problems")).to_contain_text("it passes")
    assert_accessible(page)
    page.get_by_role("link", name="mistakes/adds-the-mean.py").click()
    expect(mistake.locator(".cm-content")).to_be_focused()
    wrong = mistake.locator(".code-editor textarea").input_value().replace("x - means", "x + means")
    type_code(page, mistake.locator(".cm-content"), wrong)
    button(page, "Publish").click()
    page.get_by_role("link", name="Try it as a learner").click()
    expect(page.get_by_role("heading", name='Rows, "centred"')).to_be_visible()


def test_two_people_editing_lose_nothing_without_scripts(site, instructor, draft, api, new_page):
    one, other = (new_page(site, instructor, ["409"], java_script_enabled=False) for _ in range(2))
    for page in (one, other):
        page.goto(draft)
    one.get_by_label("Exercise title").fill("One's title")
    one.get_by_label("What to do").fill("One's statement")
    save(one)
    other.get_by_label("What to do").fill("The other's statement")
    other.get_by_label("One sentence for lists").fill("The other's sentence")
    save(other)
    expect(other.locator(".theirs")).to_contain_text("One's statement")
    expect(other.get_by_label("What to do")).to_have_value("The other's statement")
    save(other)
    files = api.get(f"/api/v1{draft}").json()["files"]
    assert files["statement.en.md"] == "The other's statement"
    settings = 'title.en = "One\'s title"\nsummary.en = "The other\'s sentence"\n'
    assert files["exercise.toml"].startswith(settings)


def test_nothing_typed_is_lost_to_a_refusal_or_a_sign_out(site, instructor, draft, new_page):
    page = new_page(site, instructor, expected=["422"])
    page.goto(draft)
    page.get_by_label("What to do").fill("\nAn hour's work")
    page.get_by_label("Name of a new file").fill("../x.py")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("cannot be a file's name")
    page.context.clear_cookies()
    button(page, "Save the draft").click()
    expect(page.locator("#unreachable")).to_be_visible()
    expect(page.get_by_label("What to do")).to_have_value("\nAn hour's work")


def test_saving_an_untouched_copy_changes_no_byte(site, course, instructor, api, new_page):
    copy = api.post(f"{course.api}/exercises", json={"name": "", "copy_of": "softmax"}).json()
    page = new_page(site, instructor)
    page.goto(f"{course.pages}/exercises/{copy['slug']}")
    save(page)
    assert api.get(f"{course.api}/exercises/{copy['slug']}").json() == copy


@pytest.mark.parametrize("slug", bundled())
def test_fields_change_their_own_part_of_the_toml_alone(slug):
    files = dict(Exercise.from_folder(bundled()[slug]).files)
    files["exercise.toml"] = f"# Mine.\n{files['exercise.toml']}"
    wanted = tomllib.loads(files["exercise.toml"])
    changes = {
        "setting:title.tr": 'Yeni "ad"',
        "setting:limits.cpu_seconds": "3",
        "setting:equivalent_mutants": "a = 1\nb = 2",
        "hint:0.en": "",
        "hint:0.tr": "",
        "hint:99.en": "$\\sum$\nof it",
        "hint:99.tr": "İpucu",
    }
    wanted["title"]["tr"] = 'Yeni "ad"'
    wanted.setdefault("limits", {})["cpu_seconds"] = 3
    wanted["equivalent_mutants"] = ["a = 1", "b = 2"]
    wanted["hints"] = [*wanted["hints"][1:], {"en": "$\\sum$\nof it", "tr": "İpucu"}]
    written = fields.write(files, changes)
    assert written["exercise.toml"].startswith("# Mine.\n")
    assert tomllib.loads(written["exercise.toml"]) == wanted
    turkish = Exercise.from_files(slug, fields.without_language(written, "en"))
    assert {language for _, text in turkish.texts() for language in text} == {"tr"}
