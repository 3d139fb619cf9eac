"""The learner is always told whether their work counts, and is offered to hand it in."""

import html
import re
from datetime import timedelta

import pytest

from app.catalogue.offering import make_current
from app.models.base import now
from app.submissions.grading import MAX_TRIES
from grader.exercise import Exercise
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, RIGHT, SOFTMAX

PAGE = "/exercises/softmax"


@pytest.fixture
def course(site):
    return Class.at(site, "Deep <learning>")


@pytest.fixture
def ada(course):
    with course.join() as client:
        yield client


def copy_in(course):
    slug = f"softmax-{course.id}"
    with course.site.service.database.write() as session:
        make_current(session, Exercise.from_files(slug, SOFTMAX.files), course.id)
    return slug


def submit(client, address=PAGE, **form):
    """Gives the report's page."""
    path = client.post(address, data={"code": RIGHT, **form}).url.path
    assert client.get(f"{path}/report").status_code == 200
    return client.get(path).text


def offer_on(page):
    """The arguments of `submit` with which its button hands the work in, if there is one."""
    if form := re.search(r'(?s)<div id="offer">\s*<form .*?action="(.*?)">(.*?)</form>', page):
        fields = re.findall(r'(?s)name="(\w+)" value="(.*?)"', form[2])
        return {"address": form[1], **{name: html.unescape(value) for name, value in fields}}
    return None


def tile(client, slug):
    tiles = client.get("/").text.split('<li class="card">')[1:]
    return next(each for each in tiles if f'href="/exercises/{slug}"' in each)


@pytest.mark.both_databases
def test_a_pass_at_the_original_is_called_practice_and_can_be_handed_in_for_the_copy(course, ada):
    copy = copy_in(course)
    task = course.assign(copy)
    assert "Stable softmax (Deep &lt;learning&gt;)" in tile(ada, copy)
    assert "Counts for “Homework”" in tile(ada, copy) and "Practice only" in tile(ada, "softmax")
    assert f'class="go" href="/exercises/{copy}"' in ada.get("/").text
    assert f'href="/exercises/{copy}?task={task.id}">Open the one that counts' in ada.get(PAGE).text

    report = submit(ada)
    assert "This submission was practice" in report and "Solved, but not handed in" in report
    assert offer_on(ada.get(f"/exercises/{copy}").text)["code"] == RIGHT
    assert "Submitted for “Homework”" in submit(ada, **offer_on(report))
    assert "<b>10</b> / 10" in ada.get(course.pages).text
    assert not offer_on(ada.get(PAGE).text) and "not handed in" not in ada.get("/").text


def test_earlier_practice_does_not_pass_for_homework(course, ada):
    assert "No open assignment of yours has this exercise" in submit(ada)
    course.assign(attempt_limit=2, due_at=now() - timedelta(hours=1), late_days=1, late_penalty=0.2)
    page = ada.get(PAGE).text
    assert "✓ Solved" not in page and 'data-label="Practice · not handed in"' in page
    assert "You have 2 left" in page and "It is late, and loses 20%" in page
    assert "Solved, but not handed in" in tile(ada, "softmax")

    page = submit(ada, **offer_on(page))
    assert "✓ Solved" in page and 'data-label="Submitted"' in page and not offer_on(page)
    history = ada.get(f"{PAGE}/history").text
    assert re.findall("Submitted for|was practice", history) == ["Submitted for", "was practice"]


def test_no_offer_lowers_a_grade_and_a_refused_one_spares_the_draft(course, ada):
    submit(ada, code=GLOBAL_MAX)
    course.assign(counts="last", attempt_limit=2)
    stale = offer_on(ada.get(PAGE).text)
    assert stale["code"] == GLOBAL_MAX
    assert not offer_on(submit(ada))
    submit(ada, code="# newer")
    refused = ada.post(stale.pop("address"), data=stale)
    assert refused.status_code == 409 and "# newer</textarea>" in refused.text


def test_unrelated_exercises_of_a_course_may_name_their_functions_alike(site, course, ada):
    files = {**SOFTMAX.files, "exercise.toml": 'title.en = "Other"\nfunctions = ["softmax"]\n'}
    other = Exercise.from_files(f"other-{course.id}", files)
    with site.service.database.write() as session:
        make_current(session, other, course.id)
    course.assign(other.slug, due_at=now() - timedelta(days=1))
    course.assign(copy_in(course))
    assert "another version" not in ada.get(f"/exercises/{other.slug}").text


def test_someone_in_no_course_hears_nothing_of_grades(learner):
    assert "practice" not in submit(learner).lower()


def test_a_visitor_is_told_that_nothing_counts_and_keeps_their_task(course, visitor):
    page = visitor.get(f"{PAGE}?task=7").text
    assert "counts for no assignment" in page and f'action="{PAGE}?task=7"' in page
    for slug in (copy_in(course), "absent"):
        answer = visitor.get(f"/exercises/{slug}")
        assert answer.status_code == 404 and f'value="/exercises/{slug}"' in answer.text


def test_what_we_failed_to_grade_is_shown_as_that_until_it_is_sent_again(site, course, ada):
    course.assign()
    site.grader.faults = ["the checks crashed"] * MAX_TRIES
    page = submit(ada)
    assert "It has no grade yet" in page and 'data-label="Submitted · not graded"' in page
    assert "Not graded: our fault" in ada.get(f"{PAGE}/history").text
    for path, words in ("/", "Submitted · not graded"), ("/progress", "could not grade your last"):
        assert words in ada.get(path).text
    submit(ada)
    assert not re.search(
        "not graded|could not grade", ada.get("/").text + ada.get("/progress").text
    )
