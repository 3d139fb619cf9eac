"""Model-written, model-labelled submissions, each with the verdict that it should get.

`must` lists the mistakes that have to be named, and `may` those that are also fair.
"""

import json
from functools import cache
from pathlib import Path

import pytest

from grader.exercise import Exercise, bundled
from grader.report import explain
from grader.text import LANGUAGES

CASES = [
    json.loads(line)
    for file in sorted(Path(__file__).with_name("cases").glob("*.jsonl"))
    for line in file.read_text("utf-8").splitlines()
]


@cache
def exercise_named(slug):
    return Exercise.from_folder(bundled()[slug])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['exercise']}/{case['name']}")
def test_the_verdict_and_the_diagnosis_are_right(each_grader, case):
    exercise = exercise_named(case["exercise"])
    verdict = each_grader.grade(exercise, case["code"])
    assert verdict.fault is None
    assert verdict.passed == case["passes"] == (verdict.score == 1)
    assert set(case["must"]) <= {m.id for m in verdict.mistakes} <= {*case["must"], *case["may"]}
    for language in LANGUAGES:
        report = explain(verdict, exercise, language)
        assert all(mistake.example and mistake.example.difference for mistake in report.mistakes)
        assert report.passed or report.mistakes or report.example or report.problem
