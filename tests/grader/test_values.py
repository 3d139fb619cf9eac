"""Standard kinds of value are compared by value, at any depth, and no other kind ever passes."""

import pytest

from grader.exercise import ExerciseError

PREAMBLE = """
import array, enum, numpy as np
from collections import Counter, UserDict, deque
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

@dataclass(frozen=True)
class Point:
    x: object
    y: object = 0

Colour = enum.Enum("Colour", "RED BLUE")

class Plain: ...
"""
# The reference's answer, another that is right, and some that are wrong.
KINDS = [
    ("{1, 2}", "frozenset([2, np.int64(1)])", ["{1}", "{1, 2, 3}", "[1, 2]"]),
    ("{(0.1 + 0.2, 'a')}", "{(0.3, 'a')}", ["{(0.31, 'a')}"]),
    ("(n * 0.5 for n in range(3))", "map(float, [0, 0.5, 1])", ["iter([0, 0.5])", "iter([])"]),
    ("zip(np.eye(2), 'ab')", "iter([(np.eye(2)[0], 'a'), (np.eye(2)[1], 'b')])", ["zip('a', 'a')"]),
    ("Point(np.ones(2), Point(1))", "Point(np.ones(2), Point(1.0))", ["Point(np.ones(2), 1)"]),
    ("{Point(1), Point(2)}", "{Point(2), Point(1)}", ["{Point(1), Point(3)}"]),
    ("SimpleNamespace(a=1)", "SimpleNamespace(a=1.0)", ["SimpleNamespace(a=2)", "Point(1)"]),
    ("Fraction(1, 3)", "1 / 3", ["Fraction(10**9 + 1, 3 * 10**9)", "Decimal('sNaN')"]),
    ("Decimal('0.10')", "Fraction(1, 10)", ["Decimal('0.11')", "10**400"]),
    ("3**100", "3**100", ["3**100 + 1"]),
    ("Fraction(10**400, 3)", "Fraction(2 * 10**400, 6)", ["np.inf", "np.nan", "10**5000"]),
    ("range(0, 6, 2)", "range(0, 5, 2)", ["range(3)", "range(10**5000)"]),
    ("slice(1, 3)", "slice(np.int8(1), 3)", ["slice(1, 4)"]),
    ("deque([1, 2])", "deque([1.0, 2.0], 5)", ["deque([2, 1])"]),
    ("{'a': 1}.keys()", "{'a'}", ["{'b': 1}.keys()"]),
    ("{'a': 1}.values()", "{'b': 1}.values()", ["{'a': 2}.values()"]),
    ("UserDict(a=Counter('aab'))", "{'a': {'b': 1, 'a': 2}}", ["{'a': Counter('ab')}"]),
    ("array.array('d', [1])", "[1]", ["array.array('d', [2])"]),
    ("bytearray(b'a')", "b'a'", ["bytearray(b'b')"]),
    ("Colour.RED", "Colour(1)", ["Colour.BLUE"]),
    ("[date(2026, 1, 2), timedelta(1)]", "date(2026, 1, 2), timedelta(hours=24)", ["[1, 1]"]),
    ("np.array(['2026-01-02'], 'M8[D]')", "np.array(['2026-01-02T00'], 'M8[h]')", ["np.ones(1)"]),
    ("np.array([1], 'm8[D]')", "np.array([24], 'm8[h]')", ["np.array([1], 'm8[Y]')"]),
    ("np.array([[1], None], object)", "np.array([(1.0,), None], object)", ["np.ones(2, object)"]),
    ("np.array([(1, 2)], 'i,f')", "np.array([(1, 2)], 'd,d')", ["np.array([(1, 3)], 'i,f')"]),
    ("np.ma.masked_less([1, 2], 2)", "np.ma.masked_less([0, 2], 2)", ["np.array([1, 2])"]),
    ("{'k': [({1}, Fraction(1, 2))]}", "{'k': [[{1}, 0.5]]}", ["{'k': [({2}, 0.5)]}"]),
]
WAYS = {
    "compare": "compare(solution.double, 1)",
    "expect_close": "expect_close(solution.double(1), reference.double(1))",
}


def answering(expression):
    return f"{PREAMBLE}\ndef double(x): return {expression}"


@pytest.fixture
def expecting(make_exercise):
    def exercise(expression, check=WAYS["compare"]):
        checks = f"@check('One')\ndef one(solution, reference): {check}"
        return make_exercise(checks, **{"solution.py": answering(expression)})

    return exercise


@pytest.mark.parametrize(("expected", "right", "wrong"), KINDS, ids=[kind[0] for kind in KINDS])
def test_only_an_equal_value_passes(report_on, expecting, expected, right, wrong):
    exercise = expecting(expected)
    assert report_on(answering(right), exercise).passed
    for answer in (*wrong, "set()", "object()"):
        report = report_on(answering(answer), exercise)
        assert (report.status, report.score) == ("failed", 0), answer
        assert report.example.difference


@pytest.mark.parametrize("expression", ["{%d}", "iter([%d])", "[Point(%d)]", "Fraction(%d)"])
def test_a_check_that_compares_for_itself_does_so_by_value(report_on, expecting, expression):
    exercise = expecting(expression % 1, WAYS["expect_close"])
    passed = [report_on(answering(expression % n), exercise).passed for n in (1, 2)]
    assert passed == [True, False]


def test_a_judge_gets_values_that_it_can_use(report_on, expecting):
    judge = "lambda found, x: expect(sum(p.x for p in found[0]) in found[1], 'No.')"
    exercise = expecting("iter([Point(1)]), {1}", f"compare(solution.double, 1, by={judge})")
    assert report_on(answering("iter([Point(2)]), {2}"), exercise).passed
    assert not report_on(answering("iter([Point(2)]), {1}"), exercise).passed


@pytest.mark.parametrize(
    ("expected", "answer", "told", "shown"),
    [
        ("{1, 2}", "{1}", "Your result should hold 2, but it does not.", "{1}"),
        ("[Point(1, 2)]", "[Point(1, 3)]", "result[0].y is 3, but", "[Point(x=1, y=3)]"),
        ("iter([1])", "[1]", "is list, but it should be generator", "[1]"),
    ],
)
def test_the_report_says_where_they_differ(report_on, expecting, expected, answer, told, shown):
    example = report_on(answering(answer), expecting(expected)).example
    assert told in example.difference
    assert example.actual.text == shown


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "expression", ["Plain()", "lambda: 1", "[1, {'a': object()}]", "{Plain()}", "{Plain(): 1}"]
)
def test_what_cannot_be_compared_is_the_exercises_fault(grader, expecting, expression, way):
    exercise = expecting(expression, WAYS[way])
    with pytest.raises(ExerciseError, match=r"checks\.py: one compares an object of type"):
        grader.prepare(exercise)
    assert grader.grade(exercise, answering(expression)).status == "internal"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("expression", "told"),
    [("None", "returns None"), ("np.full(2, np.nan)", "only NaN"), ("1, np.nan", r"NaN at \[1\]")],
)
def test_a_reference_with_no_answer_is_nobodys_zero(grader, expecting, expression, told, way):
    exercise = expecting(expression, WAYS[way])
    with pytest.raises(ExerciseError, match=f"solution.py: double .*{told}"):
        grader.prepare(exercise)
    assert grader.grade(exercise, answering("2")).status == "internal"


@pytest.mark.parametrize(
    ("answer", "told"),
    [("iter(int, 1)", "too large"), ("(1 / n for n in (1, 0))", "ZeroDivisionError")],
)
def test_a_generator_that_never_ends_or_raises_is_told_so(report_on, expecting, answer, told):
    report = report_on(answering(answer), expecting("iter([1])"))
    assert report.score == 0
    assert told in (report.problem.message if report.problem else report.example.difference)
