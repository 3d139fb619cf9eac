"""The home page and search lead to lessons."""

import pytest

from app.catalogue.offering import make_current
from grader.exercise import Exercise
from tests.app.classes import Class
from tests.app.sites import SOFTMAX


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        ({}, True),
        ({"q": "boltzmann"}, True),
        ({"q": "SICAKLIK"}, True),
        ({"q": "softmax lesson"}, True),
        ({"q": "konu anlatimi"}, True),
        ({"q": "boltzmann", "difficulty": "hard"}, False),
        ({"q": "entropy"}, False),
    ],
    ids=ascii,
)
def test_a_lesson_is_found_by_those_who_may_read_it(site, visitor, query, is_found):
    course = Class.at(site)
    lesson = {"lesson.en.md": "Boltzmann's temperature.", "lesson.tr.md": "Sıcaklık."}
    exercise = Exercise.from_files(f"taught-{course.id}", {**SOFTMAX.files, **lesson})
    with site.service.database.write() as session:
        make_current(session, exercise, course.id)
    link = f'href="/exercises/{exercise.slug}/lesson"'
    with course.join("assistant") as reader:
        page = reader.get("/", params=query, headers={"Accept-Language": "tr"})
    assert (link in page.text) == is_found
    assert link not in visitor.get("/", params=query).text
