"""Markdown with maths, as HTML that is safe to put in a page whoever wrote the Markdown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from typing import Any

import nh3
import pygments
from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# There is no `img`: an exercise has no image files, and a page loads nothing from another host.
_HTML_TAGS = """a blockquote br code div em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong
    table tbody td th thead tr ul"""
_MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent accentunder columnspan depth display displaystyle form height largeop
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
    stretchy symmetric voffset width"""

_cleaner = nh3.Cleaner(
    tags={*_HTML_TAGS.split(), *_MATH_TAGS.split()},
    attributes={
        "*": {"class"},
        "a": {"href", "title"},
        "ol": {"start"},
        **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    },
    url_schemes={"http", "https", "mailto"},
)
FIGURE = re.compile(r"^!\[\]\(figure:(\w+)\)$", re.MULTILINE)
"""A line that places one of the exercise's figures in a page."""
_ALIGNED_CELL = re.compile(r'<(td|th|mtd) style="text-align: ?(left|center|right)[^"]*"')


@lru_cache(maxsize=1024)
def render(markdown: str) -> str:
    """Sanitised HTML with MathML. A formula that does not render is shown as it was typed."""
    # A strict content security policy ignores `style`, so alignment becomes a class.
    html = _ALIGNED_CELL.sub(r'<\1 class="align-\2"', _parser.render(markdown))
    return _cleaner.clean(html)


def render_inline(markdown: str) -> str:
    """The same for a phrase, which gets no paragraph around it."""
    return _cleaner.clean(_parser.renderInline(markdown))


@lru_cache(maxsize=1024)
def around_figures(markdown: str) -> tuple[tuple[str, str | None], ...]:
    """Each stretch of Markdown, with the name of the figure that follows it, if one does."""
    fences = [token.map for token in _parser.parse(markdown) if token.type == "fence" and token.map]
    parts: list[tuple[str, str | None]] = []
    start = 0
    for match in FIGURE.finditer(markdown):
        line = markdown.count("\n", 0, match.start())
        if not any(first <= line < end for first, end in fences):
            parts.append((markdown[start : match.start()], match[1]))
            start = match.end()
    return (*parts, (markdown[start:], None))


def keeps_address(address: str) -> bool:
    """Whether a link to `address` still has it after sanitising."""
    return "href=" in _cleaner.clean(f'<a href="{escape(address)}"></a>')


def highlight(code: str, language: str = "python") -> str:
    """`code` as HTML with Pygments' classes, line for line."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return escape(code)
    return pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))


def broken_formulas(markdown: str) -> list[tuple[str, str]]:
    """Each formula that does not render, with the reason."""
    broken = []
    for latex, display in _formulas(markdown):
        try:
            _mathml(latex, display)
        except LatexError as error:
            broken.append((latex, str(error)))
    return broken


def _formulas(markdown: str) -> Iterator[tuple[str, bool]]:
    for block in _parser.parse(markdown):
        for token in (block, *(block.children or ())):
            if token.type.startswith("math_"):
                yield token.content.strip(), token.type != "math_inline"


def _mathml(latex: str, display: bool) -> str:
    return LatexToMathML(fancy_error=False).convert_with_local_state(latex, displaystyle=display)


def _render_formula(latex: str, options: dict[str, Any]) -> str:
    try:
        return _mathml(latex, options["display_mode"])
    except LatexError:
        return f'<code class="broken-formula">{escape(latex)}</code>'


def new_parser() -> MarkdownIt:
    return (
        MarkdownIt(
            "commonmark",
            {"html": False, "highlight": lambda code, language, _: highlight(code, language)},
        )
        .enable(["table", "strikethrough"])
        .use(
            dollarmath_plugin,
            allow_labels=False,
            allow_digits=False,
            double_inline=True,
            renderer=_render_formula,
        )
    )


_parser = new_parser()
# The parser and its URL library fill their tables at first use, which is not safe among threads.
_parser.render("<http://example.org/%20>")
