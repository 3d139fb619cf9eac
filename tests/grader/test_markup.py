import re

import pytest

from grader.exercise import Exercise, bundled
from grader.markup import broken_formulas, render


def test_maths_becomes_mathml():
    html = render("Let $e^x$ be\n\n$$\\frac{a}{b}$$")
    assert "<math><msup><mi>e</mi><mi>x</mi></msup></math>" in html
    assert '<math display="block"><mfrac>' in html


def test_prices_and_code_are_not_maths():
    assert "<math" not in render("`$x$` is code, and it costs $5 or $6.")


def test_code_is_highlighted_and_an_unknown_language_is_plain_text():
    assert '<span class="k">def</span>' in render("```python\ndef f(): pass\n```")
    assert "&lt;b&gt;" in render("```nonesuch\n<b>\n```")


@pytest.mark.parametrize("markdown", ["| a |\n|--:|\n| 1 |", r"$\begin{aligned}a&=b\end{aligned}$"])
def test_cells_are_aligned_without_inline_styles(markdown):
    assert 'class="align-right"' in render(markdown)
    assert " style=" not in render(markdown)


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<b onclick=alert(1)>x</b>",
        "[x](javascript:alert(1))",
        "[x](data:image/png;base64,AAAA)",
        "![x](https://elsewhere.invalid/pixel.png)",
        r"$\text{<script>alert(1)</script>}$",
        r"$\nonesuch <img src=x>$",
        '```"><script>\nx\n```',
    ],
)
def test_an_author_cannot_run_or_load_anything(markdown):
    assert not re.search(r"<(script|img|b)\b|href=", render(markdown))


def test_a_formula_that_does_not_render_is_listed_and_shown_as_typed():
    markdown = "$x$ and $\\nonesuch$\n\n$$\\frac{1$$"
    broken = dict(broken_formulas(markdown))
    assert list(broken) == ["\\nonesuch", "\\frac{1"]
    assert "nonesuch" in broken["\\nonesuch"]
    assert '<code class="broken-formula">\\nonesuch</code>' in render(markdown)


@pytest.mark.parametrize("slug", bundled())
def test_every_bundled_formula_renders(slug):
    exercise = Exercise.from_folder(bundled()[slug])
    texts = [text for name, text in exercise.files.items() if name.endswith(".md")]
    texts += [text for hint in exercise.manifest.hints for text in hint.values()]
    assert [formula for text in texts for formula in broken_formulas(text)] == []
