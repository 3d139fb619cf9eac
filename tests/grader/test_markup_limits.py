"""Texts that would crash, fill or stall whoever shows them."""

from html import escape

import pytest

from grader import markup
from grader.exercise import Exercise, ExerciseError
from grader.links import dead_links

NESTED = "$" + r"\frac1{" * 8000 + "x" + "}" * 8000 + "$"
REFERENCES = f"[a]: https://example.org/{'x' * 10_000}\n\n" + "[a] " * 200
SPARSE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "a\n" * 1000
TOO_MUCH = {
    "long formula": (NESTED, "10000 characters"),
    "deep formula": ("$" + "{" * 51 + "}" * 51 + "$", "limit of 50"),
    "open brackets in a formula": ("$" + "(" * 60 + "$", "250 ms"),
    "doubling command": (r"$\newcommand{\a}[1]{\a{#1#1}}\a{x}$", "too much memory"),
    "endless command": (r"$\def\a{" + "{" * 40 + r"\a" + "}" * 40 + r"}\a$", "too much memory"),
    "wide command": (r"$\def\a#1{#1#1}" + r"\a{" * 7 + "x" * 99 + "}" * 7 + "$", "of HTML"),
    "references": (REFERENCES, "1000000 characters of HTML"),
    "image references": (REFERENCES.replace("[a] ", "![a] "), "1000000 characters of HTML"),
    "sparse table": (SPARSE, "3104 cells"),
    "open brackets": ("[" * 1000, "11000 steps"),
    "open displays": ("$$a\n\n" * 200, "11000 steps"),
    "deep list": ("".join(f"{'  ' * depth}- item\n" for depth in range(10)), "9 lists"),
    "deep quote": (">" * 5000 + " hello", "9 lists"),
    "figures": ("![](figure:a)\n" * 51, "50 figures"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_text_over_a_limit_is_refused_with_that_limit(softmax, name):
    text, limit = TOO_MUCH[name]
    exercise = Exercise.from_files("big", {**softmax.files, "lesson.en.md": text})
    (problem,) = dead_links(exercise, None)
    assert problem.startswith("lesson.en.md: ") and limit in problem
    assert markup.around_figures(text) == ((text, None),)
    assert markup.broken_formulas(text) == []


@pytest.mark.parametrize("text", [NESTED, SPARSE + "<b>"], ids=["formula", "table"])
def test_it_is_shown_as_typed_below_a_notice(text):
    assert markup.render(text).endswith(f"<pre>{escape(text)}</pre>")
    assert "Yazıldığı gibi" in markup.render(text, "tr")


def test_the_deepest_list_that_is_allowed_loses_nothing():
    text = "".join(f"{'  ' * depth}- item{depth}\n" for depth in range(9)) + "\n## After"
    html = markup.render(text)
    assert "<li>item8</li>" in html and "After</h" in html


def test_a_phrase_over_a_limit_is_shown_as_typed():
    assert markup.render_inline(f"<b>{NESTED}") == f"&lt;b&gt;{NESTED}"


def test_many_texts_within_their_limits_have_one_limit_together(softmax):
    hints = '[[hints]]\nen = "![](figure:a)"\n' * 201
    files = {**softmax.files, "exercise.toml": f'title.en = "A"\nfunctions = ["f"]\n{hints}'}
    (problem,) = dead_links(Exercise.from_files("big", files), None)
    assert "with the texts before it" in problem and "200 figures" in problem


@pytest.mark.parametrize(
    "text",
    [
        "$" + r"\frac1{" * 50 + "x" + "}" * 50 + "$",
        r"$\begin{bmatrix}" + r"\\".join(["&".join(["-0.25"] * 30)] * 30) + r"\end{bmatrix}$",
        r"$\newcommand{\norm}[1]{\|#1\|}" + r"\norm{x} + " * 10 + "1$",
        "|a|b|c|\n|-|-|-|\n" + "|1|2|\n" * 500,
        "[docs]: https://numpy.org/doc/stable/\n\n" + "See [docs]. " * 200,
        "The rows are [[1, 2], [3, [4, [5]]]], at *x[0][1]*.\n\n" * 20,
    ],
    ids=["fraction", "matrix", "own command", "table", "references", "lists"],
)
def test_large_ordinary_texts_are_within_the_limits(text):
    assert markup.cost_of(text)["steps"]
    assert markup.broken_formulas(text) == []


@pytest.mark.parametrize("code", [" \n" * 5000, "match" + " " * 5000], ids=["blank", "long"])
def test_python_that_is_slow_to_lex_is_plain(code):
    assert markup.highlight(code) == escape(code)


def test_fenced_code_that_is_slow_to_lex_is_plain_and_the_next_is_coloured():
    slow = "match" + " " * 19_000 + "<x>"
    html = markup.render(f"```python\n{slow}\n```\n```c\nint x;\n```")
    assert escape(slow) in html and '<span class="kt">int</span>' in html


@pytest.mark.parametrize("part", ["a.", '"a\\"" . ', "'a'."])
def test_a_toml_key_has_a_limit(softmax, part):
    with pytest.raises(ExerciseError, match=r"exercise\.toml: .* 100 dotted parts"):
        Exercise.from_files("big", {**softmax.files, "exercise.toml": part * 2000 + "a = 1"})
