"""Submit again is a new attempt whenever that would change something, and a repeat otherwise."""

import pytest

from app.submissions.grading import MAX_TRIES
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, RIGHT


def submit(client, code, tab):
    sent = client.post("/exercises/softmax/submissions", json={"code": code, "key": tab})
    id = sent.json()["id"]
    assert client.get(f"/submissions/{id}/report").status_code == 200
    return id


@pytest.mark.both_databases
def test_the_first_tab_can_submit_again_after_a_second_has(site):
    course = Class.at(site)
    course.assign(counts="last", attempt_limit=3)
    with course.join() as ada:
        first, wrong = submit(ada, RIGHT, "one"), submit(ada, GLOBAL_MAX, "two")
        again = submit(ada, RIGHT, "one")
        assert again not in (first, wrong)
        assert submit(ada, RIGHT, "one") == again
        assert "<b>10</b> / 10" in ada.get(course.pages).text


def test_a_page_left_open_can_hand_in_what_was_practice_or_what_we_failed_to_grade(site):
    course = Class.at(site)
    with course.join() as ada:
        practice = submit(ada, RIGHT, "one")
        course.assign()
        site.grader.faults = ["the checks crashed"] * MAX_TRIES
        assert len({practice, submit(ada, RIGHT, "one"), submit(ada, RIGHT, "one")}) == 3
        assert "<b>10</b> / 10" in ada.get(course.pages).text
