"""Ranges, round ticks, and numbers as the reader writes them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from babel.numbers import get_decimal_symbol

from grader.text import Language

WIDTH = 1000
MINUS = "\N{MINUS SIGN}"
TINY = 1e-100


@dataclass(frozen=True)
class Axis:
    """Runs from `start` to `end`, which is the smaller for the rows of a matrix."""

    start: float
    end: float
    whole: bool = False
    """Whether ticks between whole numbers would be meaningless."""

    @classmethod
    def around(cls, values: Sequence[float]) -> "Axis":
        low, high = min(values, default=0), max(values, default=1)
        if high - low <= max(abs(high) * 1e-6, TINY):
            room = abs(high) / 2 if abs(high) > TINY else 1
            return cls(low - room, high + room)
        return cls(low, high, high - low > 1 and all(value % 1 == 0 for value in values))

    @classmethod
    def counting(cls, count: int) -> "Axis":
        return cls(-0.5, max(count, 1) - 0.5, whole=True)

    @property
    def span(self) -> float:
        return abs(self.end - self.start)

    def share(self, value: float) -> float:
        """How far along `value` lies. Browsers drop shapes that reach very far outside."""
        return min(max((value - self.start) / (self.end - self.start), -10), 10)

    def widened(self, span: float) -> "Axis":
        room = math.copysign(max(span - self.span, 0) / 2, self.end - self.start)
        return replace(self, start=self.start - room, end=self.end + room)

    def ticks(self, most: int) -> list[Decimal]:
        """Multiples of 1, 2 or 5 times a power of ten, in decimal so that they print exactly."""
        low, high = sorted((Decimal(f"{self.start:.12g}"), Decimal(f"{self.end:.12g}")))
        least = max((high - low) / most, Decimal(self.whole))
        steps = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 5, 10))
        step = next(step for step in steps if step >= least).normalize()
        return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


@dataclass(frozen=True)
class Box:
    """The area inside a pair of axes."""

    x: Axis
    y: Axis
    height: int

    def across(self, x: float) -> int:
        return round(WIDTH * self.x.share(x))

    def down(self, y: float) -> int:
        return round(self.height * (1 - self.y.share(y)))


def finite(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def tick_labels(ticks: Sequence[Decimal], language: Language) -> list[str]:
    """All in one notation, with the same number of decimals."""
    plain = all(-5 < tick.adjusted() < 6 for tick in ticks if tick)
    texts = (f"{t:f}" if plain else f"{t.normalize():e}" if t else "0" for t in ticks)
    return [_local(text, language) for text in texts]


def number(value: float, language: Language, digits: int = 4) -> str:
    rounded = Decimal(f"{value:.{digits}g}").normalize() if value else Decimal(0)
    plain = -4 < rounded.adjusted() < 6
    return _local(f"{rounded:f}" if plain else f"{rounded:e}", language)


def _local(text: str, language: Language) -> str:
    return text.replace(".", get_decimal_symbol(language)).replace("+", "").replace("-", MINUS)
