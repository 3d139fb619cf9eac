"""What a text may cost to show. A few bytes of Markdown can ask for minutes, or for gigabytes.

Allowances grow with the text's length, so cutting a text into many small ones gains little. The
parser's work is counted and not timed, so that a text which was accepted once is always shown.
"""

import re
from collections import Counter
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from grader.text import Language, Text

Cost = Literal["steps", "cells", "html", "figures", "milliseconds"]
ALLOWANCES: dict[Cost, tuple[int, int]] = {
    "steps": (10, 100_000),
    "cells": (1, 10_000),
    "html": (100, 1_000_000),
    "figures": (1, 50),
    "milliseconds": (20, 2000),
}
"""For each character of a text, and at most."""
_SHORTEST = 100
"""A text has the allowance of so many characters more than it has."""

ADVICE: dict[str, Text] = {
    "steps": {
        "en": "its Markdown takes more than the limit of {limit} steps to read; "
        "shorten it, and put long runs of brackets, stars or dollar signs in backticks",
        "tr": "Markdown'ı okumak {limit} adımlık sınırı aşıyor; "
        "metni kısalt, uzun parantez, yıldız ya da dolar dizilerini ters tırnak içine al",
    },
    "cells": {
        "en": "its tables have more than the limit of {limit} cells, empty ones included; "
        "make them smaller, and write out every row in full",
        "tr": "tablolar, boş olanlarla birlikte {limit} hücrelik sınırı aşıyor; "
        "tabloları küçült ve her satırı eksiksiz yaz",
    },
    "html": {
        "en": "it makes more than the limit of {limit} characters of HTML; "
        "use long links fewer times, or have less code and maths",
        "tr": "ürettiği HTML {limit} karakterlik sınırı aşıyor; "
        "uzun bağlantıları daha az yinele ya da kodu ve formülleri azalt",
    },
    "figures": {
        "en": "it places more than the limit of {limit} figures; remove some",
        "tr": "{limit} şekillik sınırı aşıyor; şekillerin bir kısmını çıkar",
    },
    "nesting": {
        "en": "its lists or quotes nest deeper than the limit of {limit} lists; flatten them",
        "tr": "iç içe listeler ve alıntılar {limit} listelik sınırı aşıyor; bunları düzleştir",
    },
    "formula-length": {
        "en": "a formula has more than the limit of {limit} characters; split it",
        "tr": "bir formül {limit} karakterlik sınırı aşıyor; formülü böl",
    },
    "formula-depth": {
        "en": "a formula's braces are nested deeper than the limit of {limit}; simplify it",
        "tr": "bir formülde iç içe süslü parantezler {limit} düzeylik sınırı aşıyor; sadeleştir",
    },
    "formula-work": {
        "en": "a formula needs too much memory, or more than the limit of {limit} ms; "
        "close its brackets, nest less, and write out the commands that it defines",
        "tr": "bir formül çok fazla bellek istiyor ya da {limit} ms'lik sınırı aşıyor; "
        "parantezlerini kapat, iç içe yapıları azalt ve tanımladığı komutları açık yaz",
    },
    "milliseconds": {
        "en": "its formulas and code take more than the limit of {limit} ms; simplify them",
        "tr": "formüller ve kod {limit} ms'lik sınırı aşıyor; bunları sadeleştir",
    },
}
# At this level the parser drops the rest of the text without a word. A list takes two levels.
_MOST_LEVELS = MarkdownIt("commonmark").options["maxNesting"]
_END_OF_DISPLAY = re.compile(r"\$\$[^\S\n]*$", re.MULTILINE)


class OverLimit(Exception):
    def __init__(self, what: str, limit: int) -> None:
        self.advice: Text = {code: text.format(limit=limit) for code, text in ADVICE[what].items()}
        super().__init__(self.advice["en"])

    def notice(self, language: Language) -> str:
        opening = {"en": "Shown as it was typed, since", "tr": "Yazıldığı gibi gösteriliyor, çünkü"}
        return f"{opening[language]} {self.advice[language]}."


class Budget:
    """For `characters` in all, in as many `texts` as may each reach the highest allowance."""

    def __init__(self, characters: int, texts: int = 1) -> None:
        self.spent: Counter[Cost] = Counter()
        self._limits = {
            cost: min(each * (characters + _SHORTEST), most * texts)
            for cost, (each, most) in ALLOWANCES.items()
        }

    def spend(self, cost: Cost, amount: int = 1) -> None:
        """Raises OverLimit."""
        self.spent[cost] += amount
        if self.spent[cost] > self._limits[cost]:
            raise OverLimit(cost, self._limits[cost])

    def spend_all(self, costs: Counter[Cost]) -> None:
        for cost, amount in costs.items():
            self.spend(cost, amount)


def meter(parser: MarkdownIt) -> None:
    """Makes the parser charge `env["budget"]`, which by default is that of the text."""
    parser.core.ruler.before("normalize", "meter", _start)
    # Blocks that look ahead for their end try these chains on each line.
    chains = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "meter", _charge_line, {"alt": chains})
    parser.inline.ruler.before("text", "meter", _charge_character)
    parser.inline.ruler2.before("balance_pairs", "meter", _charge_delimiters)
    skip = parser.inline.skipToken

    def charge_and_skip(state: StateInline) -> None:
        _charge_character(state, True)  # It answers from a cache, and then tries no rule.
        skip(state)

    parser.inline.skipToken = charge_and_skip  # type: ignore[method-assign]


class _Blocks(list[Token]):
    """Charged as they come, since one call of the table rule can make 200,000 of them."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def append(self, token: Token) -> None:
        if token.type in ("th_open", "td_open"):
            self._budget.spend("cells")
        if token.type in ("list_item_open", "blockquote_open") and token.level + 1 >= _MOST_LEVELS:
            raise OverLimit("nesting", (_MOST_LEVELS - 1) // 2)
        self._budget.spend("steps")
        super().append(token)


def _start(state: StateCore) -> None:
    state.tokens = _Blocks(state.env.setdefault("budget", Budget(len(state.src))))


def _charge_line(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    lines, start = 1, state.bMarks[line] + state.tShift[line]
    if not silent and state.src.startswith("$$", start):  # It looks for its end without the chains.
        end = _END_OF_DISPLAY.search(state.src, start + 2)
        lines += state.src.count("\n", start, end.start() if end else None)
    state.env["budget"].spend("steps", lines)
    return False


def _charge_character(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend("steps")
    return False


def _charge_delimiters(state: StateInline) -> None:
    state.env["budget"].spend("steps", len(state.delimiters))
