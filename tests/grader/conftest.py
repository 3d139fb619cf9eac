from textwrap import dedent

import pytest

from grader.exercise import Exercise
from grader.report import explain


@pytest.fixture
def report_on(grader, softmax):
    def report(code, exercise=softmax, language="en"):
        return explain(grader.grade(exercise, dedent(code)), exercise, language)

    return report


@pytest.fixture
def make_exercise():
    """A tiny exercise, `double(x)`, with any files replaced."""

    def make(checks=None, toml="", **files):
        checks = checks or "@check('One')\ndef one(solution): compare(solution.double, 1.5)"
        return Exercise.from_files(
            "double",
            {
                "exercise.toml": f'title.en = "Double"\nfunctions = ["double"]\n{dedent(toml)}',
                "statement.en.md": "Double it.",
                "starter.py": "def double(x): ...",
                "solution.py": "def double(x):\n    return 2 * x",
                "checks.py": f"from grader.kit import *; import numpy as np\n{dedent(checks)}",
                **files,
            },
        )

    return make
