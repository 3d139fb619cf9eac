"""Jinja, set up once for each language."""

from functools import cache, partial

from babel.numbers import format_percent
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from app.web.language import NAMES, translations
from grader import markup, report
from grader.text import Language, pick


@cache
def environment(language: Language) -> Environment:
    jinja = Environment(
        loader=PackageLoader("app.web"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    jinja.globals.update(languages=NAMES, excerpt=excerpt)
    jinja.filters.update(
        pick=partial(pick, language=language),
        percent=partial(percent, language=language),
        markdown=lambda text: Markup(markup.render(text)),
        python=lambda code: Markup(markup.highlight(code)),
    )
    return jinja


def percent(score: float, language: Language) -> str:
    return format_percent(report.percent(score) / 100, locale=language)


def excerpt(code: str, line: int) -> list[tuple[int, Markup]]:
    """The numbered and highlighted lines around `line`."""
    first = max(line - 2, 1)
    # Only these lines are lexed: a whole source of 128 KiB would take seconds.
    lines = [text[:300] for text in code.rstrip().split("\n")[first - 1 : line + 2]]
    return [(n, Markup(markup.highlight(text).rstrip("\n"))) for n, text in enumerate(lines, first)]
