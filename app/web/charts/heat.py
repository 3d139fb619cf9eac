"""Heat maps as a few paths: one for each shade, made of the largest blocks that rows allow."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from app.web.charts.axes import Box, finite
from app.web.charts.marks import rectangle
from grader.figures import Layer

SHADES = 10
Shade = int | None
"""From -SHADES to SHADES. None is a cell that holds no number."""


@dataclass(frozen=True)
class Shading:
    low: float
    high: float

    @classmethod
    def of(cls, layers: list[Layer[str]]) -> "Shading":
        values = [0, *finite(value for layer in layers for row in layer.values for value in row)]
        return cls(min(values), max(values))

    def shade(self, value: float | None) -> Shade:
        """Rounds away from zero, since the sign is what a classifier's field is about."""
        if not value:
            return None if value is None else 0
        depth = max(math.ceil(SHADES * (abs(value) / max(self.high, -self.low))), 1)
        return depth if value > 0 else -depth

    @property
    def shades(self) -> range:
        return range(self.shade(self.low) or 0, (self.shade(self.high) or 0) + 1)


class Cells:
    def __init__(self, layer: Layer[str], shading: Shading, box: Box) -> None:
        self.shades = [[shading.shade(value) for value in row] for row in layer.values]
        rows, columns = len(layer.values), len(layer.values[0])
        self.xs = [box.across(x) for x in _edges(finite(layer.x), columns)]
        self.ys = [box.down(y) for y in _edges(finite(layer.y), rows)]

    def paths(self) -> dict[Shade, str]:
        paths: dict[Shade, str] = defaultdict(str)
        began: dict[tuple[Shade, int, int], int] = {}
        for y, row in zip(self.ys, [*self.shades, []], strict=True):
            runs = {run: began.pop(run, y) for run in _runs(row)}
            for (shade, first, end), top in began.items():
                paths[shade] += rectangle(self.xs[first], top, self.xs[end], y)
            began = runs
        return paths

    def outline(self, cells: list[tuple[int, int]]) -> str:
        xs, ys = self.xs, self.ys
        return "".join(rectangle(xs[j], ys[i], xs[j + 1], ys[i + 1]) for i, j in cells)

    def border(self) -> str:
        """The line between negative cells and the rest, which colour alone should not carry."""
        signs = [[(shade or 0) < 0 for shade in row] for row in self.shades]
        columns = [list(column) for column in zip(*signs, strict=True)]
        level = (f"M{self.xs[a]} {self.ys[at]}H{self.xs[b]}" for at, a, b in _changes(signs))
        upright = (f"M{self.xs[at]} {self.ys[a]}V{self.ys[b]}" for at, a, b in _changes(columns))
        return "".join((*level, *upright))


def _edges(ends: list[float], count: int) -> list[float]:
    first, last = ends or (-0.5, count - 0.5)
    return [first + (last - first) * n / count for n in range(count + 1)]


def _runs(row: list[Shade]) -> Iterator[tuple[Shade, int, int]]:
    first = 0
    for shade, run in groupby(row):
        end = first + len(list(run))
        yield shade, first, end
        first = end


def _changes(rows: list[list[bool]]) -> Iterator[tuple[int, int, int]]:
    """Each row's index, with the stretches in which it differs from the row before."""
    for index, (before, row) in enumerate(pairwise(rows), 1):
        for differs, first, end in _runs([a != b for a, b in zip(before, row, strict=True)]):
            if differs:
                yield index, first, end
