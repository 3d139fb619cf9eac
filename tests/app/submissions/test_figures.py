import threading
from functools import partial

import pytest

from app.submissions.drawing import draw_pages
from grader.exercise import Exercise
from grader.grading import Grader
from tests.app.sites import ILLUSTRATED, RIGHT, SOFTMAX, Client, eventually, serving

LESSON = "/exercises/softmax/lesson"


def test_a_quick_figure_comes_with_the_verdict(learner):
    page = learner.post("/exercises/softmax", data={"code": RIGHT}).text
    assert 'data-figure="probabilities"' in page
    assert "being drawn" not in page


def test_a_verdict_does_not_wait_for_slow_figures_nor_does_the_next(illustrated_site):
    with illustrated_site.api() as api:
        with illustrated_site.grader.drawing_held():
            first, second = api.submit().json(), api.submit().json()
            assert api.fetch(first["id"]).json() == first
        assert first["report"]["figures_pending"]
        assert second["report"]["passed"]
        later = api.fetch(first["id"], until="figures").json()
    assert [figure["name"] for figure in later["report"]["figures"]] == ["spreading"]
    later["report"].update(figures=[], figures_pending=not later["report"]["figures_pending"])
    assert later == first


@pytest.mark.both_databases
def test_slow_figures_show_after_a_reload_and_to_their_learner_alone(illustrated_site, monkeypatch):
    site = illustrated_site
    with site.learner() as learner, site.learner() as classmate, site.visitor() as visitor:
        with site.grader.drawing_held(), monkeypatch.context() as patch:
            patch.setattr("app.web.pages.submissions.SCRIPT_WAIT_SECONDS", 0)
            patch.setattr("app.web.pages.submissions.WAIT_SECONDS", 60)
            page = learner.post("/exercises/softmax", data={"code": RIGHT})
            figures = f"{page.url.path}/figures"
            assert "being drawn" in page.text
            assert learner.get(figures).status_code == 204
        assert 'data-figure="spreading"' in learner.get(figures).text
        assert 'data-figure="spreading"' in learner.get(page.url).text
        assert classmate.get(figures).status_code == visitor.get(figures).status_code == 404


def test_pending_figures_outlive_a_restart(tmp_path, grader):
    with serving(tmp_path, grader, [ILLUSTRATED]) as site, site.api() as api:
        site.grader.draw_fault = OSError("the disk is full")
        id = api.submit().json()["id"]
    with (
        serving(tmp_path, grader, [ILLUSTRATED]) as site,
        Client(site.url, headers=api.headers) as api,
    ):
        assert api.fetch(id, until="figures").json()["report"]["figures"]


def test_a_lesson_has_maths_and_figures_and_the_exercise_links_to_it(illustrated_site):
    with illustrated_site.visitor() as visitor:
        exercise, lesson = visitor.get("/exercises/softmax").text, visitor.get(LESSON).text
    assert f'href="{LESSON}"' in exercise
    assert 'data-figure="matrix"' in exercise
    assert "<math" in lesson
    assert lesson.count("data-figure=") == 4
    assert "![](figure:curves)" in lesson  # In a code block it is only text.


def test_an_exercise_without_a_lesson_has_no_lesson_page(tmp_path, grader):
    files = {name: text for name, text in SOFTMAX.files.items() if "lesson" not in name}
    files["exercise.toml"] = 'title.en = "Bare"\nfunctions = ["softmax"]'
    bare = Exercise.from_files("softmax", files)
    with serving(tmp_path, grader, [bare]) as site, site.visitor() as visitor:
        assert LESSON not in visitor.get("/exercises/softmax").text
        assert visitor.get(LESSON).status_code == 404


@pytest.mark.both_databases
def test_page_figures_are_drawn_once_without_holding_up_the_start(tmp_path, grader, monkeypatch):
    drawn, go = [], threading.Event()

    def page_figures(real, exercise):
        go.wait(60)
        drawn.append(exercise.slug)
        return Grader.page_figures(real, exercise)

    monkeypatch.setattr(grader, "page_figures", partial(page_figures, grader))
    for first_start in (True, False):
        with serving(tmp_path, grader, [ILLUSTRATED]) as site, site.visitor() as visitor:
            assert visitor.get("/livez").status_code == 200
            assert ("not been drawn yet" in visitor.get(LESSON).text) == first_start
            go.set()
            eventually(lambda: not site.pending(draw_pages))
            assert 'data-figure="field"' in visitor.get(LESSON).text
    assert drawn == ["softmax"]
