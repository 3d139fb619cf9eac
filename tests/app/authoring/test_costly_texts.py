"""Markdown that is over a limit, through the requests that take it and the pages that show it."""

from contextlib import ExitStack

from app.catalogue.offering import make_current
from grader.exercise import Exercise
from tests.app.authoring.test_authoring import Authored
from tests.app.board.test_board import AVERAGED, Lab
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


def test_a_named_mistake_s_explanation_is_refused_in_the_page_s_language(site):
    with ExitStack() as stack:
        lab = Lab(site, stack)
        lab.course.assign()
        lab.learner(AVERAGED)
        form = {"title_tr": "Ortalama", "explanation_tr": "$" + "(" * 60 + "$"}
        lab.instructor.headers["Accept-Language"] = "tr"
        page = lab.instructor.post(f"{lab.path}/groups/{lab.largest()}", data=form)
    assert (page.status_code, "250 ms" in page.text, "sınırı aşıyor" in page.text) == (
        422,
        True,
        True,
    )


def test_what_an_earlier_release_published_is_shown_as_typed(site, api):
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
        reader.headers["Accept-Language"] = "tr"
        report = reader.post(address, data={"code": GLOBAL_MAX}).url.path
        for page in address, f"{address}/lesson", f"{report}/report":
            assert "Yazıldığı gibi" in reader.get(page).text
