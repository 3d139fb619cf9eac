"""Exercises word a shared mistake in their own ways, and the progress page is true to each."""

import re
from collections import defaultdict

from app.catalogue.offering import make_current
from grader.exercise import Exercise, bundled
from grader.text import LANGUAGES
from grader.tracks import general_titles
from tests.app.classes import Class

DOUBLE = {
    "exercise.toml": 'title.en = "Double"\nfunctions = ["double"]\n',
    "statement.en.md": "Double it.",
    "starter.py": "",
    "solution.py": "def double(x):\n    return 2 * x\n",
    "checks.py": (
        "from grader.kit import check, compare\n\n"
        '@check("Doubles")\ndef doubles(solution):\n    compare(solution.double, 5)\n'
    ),
}
TRIPLE = DOUBLE["solution.py"].replace("2", "3")


def cards_after(site, id, *titles):
    """The headings and own titles on the progress page, once the mistake is made under each."""
    course = Class.at(site)
    with course.join("assistant") as client:
        for number, title in enumerate(titles):
            files = {f"mistakes/{id}.py": TRIPLE, f"mistakes/{id}.en.md": f"# {title}\nLook again."}
            exercise = Exercise.from_files(f"double-{number}-{course.id}", DOUBLE | files)
            with site.service.database.write() as session:
                make_current(session, exercise, course.id)
            report = client.post(f"/exercises/{exercise.slug}", data={"code": TRIPLE}).url.path
            assert title in client.get(f"{report}/report").text
        cards = client.get("/progress").text.split("data-mistake")[1:]
    return [re.findall(r"<(?:h3|p)>([^<]*)", card) for card in cards]


def test_a_shared_id_has_a_general_title_with_each_exercises_own_beneath(site):
    assert cards_after(site, "division-by-zero", "A constant column", "An empty cluster") == [
        ["Dividing by something that can be 0", "An empty cluster", "A constant column"]
    ]


def test_an_instructors_own_id_takes_no_title_that_is_true_of_one_exercise_only(site):
    assert cards_after(site, "off-by-one", "A row short", "A step long") == [
        ["One mistake in several forms: ", "A step long", "A row short"]
    ]
    assert cards_after(site, "off-by-one", "A row short", "A row short") == [["A row short"]]


def test_mistakes_written_over_the_templates_example_are_not_taken_for_one(site):
    assert cards_after(site, "global-mean", "Tripled", "Cubed") == [["Cubed"], ["Tripled"]]


def test_every_id_that_the_bundled_exercises_word_differently_has_a_general_title():
    titles = defaultdict(set)
    for exercise in map(Exercise.from_folder, bundled().values()):
        for id, mistake in exercise.mistakes.items():
            titles[id].add(tuple(mistake.title.values()))
    assert {id for id in titles if len(titles[id]) > 1} == set(general_titles())
    assert all(set(title) == set(LANGUAGES) for title in general_titles().values())
