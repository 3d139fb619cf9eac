"""Markdown that is over a limit, through the requests that take it and the pages that show it."""

import pytest

from app.catalogue.offering import make_current
from grader.exercise import Exercise
from tests.app.authoring.test_authoring import Authored
from tests.app.sites import GLOBAL_MAX, SOFTMAX
from tests.grader.test_markup_limits import NESTED, REFERENCES, SPARSE


def test_publishing_and_the_preview_name_the_limit(site, api):
    rows = Authored(site, api)
    rows.write({"statement.en.md": NESTED})
    publication = rows.publish()
    assert publication["state"] == "unsound"
    assert "statement.en.md: a formula has more than the limit of 10000" in str(publication)
    editor = f"{rows.course.pages}/exercises/{rows.slug}"
    with rows.course.join("instructor") as instructor:
        assert "limit of 10000 characters" in instructor.get(editor).text
        for text, limit in (REFERENCES, "1000000 characters"), (SPARSE, "3104 cells"):
            preview = instructor.post(f"{editor}/preview", data={"text": text}).text
            assert limit in preview and len(preview) < 2 * len(text)


@pytest.mark.parametrize(("language", "notice"), [("en", "Shown as it"), ("tr", "Yazıldığı gibi")])
def test_what_an_earlier_release_published_is_shown_as_typed(site, api, language, notice):
    rows = Authored(site, api)
    pages = {
        "statement.en.md": SPARSE,
        "lesson.en.md": REFERENCES,
        "mistakes/global-max.en.md": f"# Deep\n\n{NESTED}",
    }
    files = {name: text for name, text in SOFTMAX.files.items() if ".tr." not in name} | pages
    with site.service.database.write() as session:
        make_current(session, Exercise.from_files(rows.slug, files), rows.course.id)
    address = f"/exercises/{rows.slug}"
    with rows.course.join("instructor") as reader:
        reader.headers["Accept-Language"] = language
        report = reader.post(address, data={"code": GLOBAL_MAX}).url.path
        for page in address, f"{address}/lesson", f"{report}/report":
            assert notice in reader.get(page).text
