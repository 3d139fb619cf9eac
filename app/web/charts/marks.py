"""Points, lines and bars as SVG path data, one path for a whole layer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from app.web.charts.axes import Box, finite
from grader.figures import Layer, Marker

BARS_SHARE = 0.76
"""How much of the room for a name its bars fill."""


@dataclass(frozen=True)
class Sizing:
    """Turns sizes into radii, so that areas are in proportion."""

    usual_radius: float
    largest_radius: float
    largest_size: float

    @classmethod
    def of(cls, layers: list[Layer[str]]) -> "Sizing":
        usual = 15 if max((len(layer.x) for layer in layers), default=0) <= 60 else 10
        sizes = [size for layer in layers for size in finite(layer.sizes) if size > 0] or [1]
        largest = max(sizes)
        mean_share = sum(size / largest for size in sizes) / len(sizes)
        return cls(usual, min(usual / math.sqrt(mean_share), 48), largest)

    def radius(self, size: float | None) -> float:
        # A point of no size still has a place.
        return max(self.largest_radius * math.sqrt(max(size or 0, 0) / self.largest_size), 3)


def marker(series: int, x: int, y: int, radius: float) -> str:
    """A circle, a triangle, a square or a diamond, all of about the same area."""
    match series % 4:
        case 0:
            r = round(radius)
            return f"M{x} {y - r}a{r} {r} 0 1 0 .1 0z"
        case 1:
            r = round(radius * 1.3)
            return f"M{x} {y - r}l{r} {round(r * 1.7)}h{-2 * r}z"
        case 2:
            r = round(radius * 0.9)
            return rectangle(x - r, y - r, x + r, y + r)
        case _:
            r = round(radius * 1.25)
            return f"M{x} {y - r}l{r} {r} {-r} {r} {-r} {-r}z"


def landmark(shape: Marker, x: int, y: int) -> str:
    """Larger than a sample. A star fits inside a ring, to show that two places agree."""
    match shape:
        case "ring":
            return f"M{x} {y - 30}a30 30 0 1 0 .1 0z"
        case "box":
            return rectangle(x - 18, y - 18, x + 18, y + 18)
        case "star":
            return f"M{x} {y - 24}l6 16 17 1-13 10 4 16-14-9-14 9 4-16-13-10 17-1z"
        case "cross":
            return f"M{x - 26} {y - 26}l52 52m0-52l-52 52"
    return ""


def rectangle(left: int, top: int, right: int, bottom: int) -> str:
    return f"M{left} {top}H{right}V{bottom}H{left}z"


def points(layer: Layer[str], series: int, box: Box, sizing: Sizing) -> str:
    radii = [*map(sizing.radius, layer.sizes)] or [sizing.usual_radius] * len(layer.x)
    return "".join(
        marker(series, box.across(x), box.down(y), radius)
        if layer.marker == "auto"
        else landmark(layer.marker, box.across(x), box.down(y))
        for x, y, radius in zip(layer.x, layer.y, radii, strict=True)
        if x is not None and y is not None
    )


def stretches(layer: Layer[str], box: Box) -> list[list[tuple[int, int]]]:
    """The unbroken parts of a line."""
    places = (
        None if x is None or y is None else (box.across(x), box.down(y))
        for x, y in zip(layer.x, layer.y, strict=True)
    )
    return [list(filter(None, run)) for known, run in groupby(places, bool) if known]


def line(parts: list[list[tuple[int, int]]]) -> str:
    return "".join("M" + " ".join(f"{x} {y}" for x, y in part) for part in parts)


def line_markers(parts: list[list[tuple[int, int]]], series: int) -> str:
    """Marks every point of a short line, and in a long one those that no stroke would show."""
    short = sum(map(len, parts)) <= 12
    shown = (place for part in parts if short or len(set(part)) == 1 for place in part)
    return "".join(marker(series, x, y, 11) for x, y in shown)


def bar_places(layer: Layer[str], rank: int, count: int) -> Iterator[tuple[float, float]]:
    """The left and right of each bar, in layer `rank` of `count` that stand side by side."""
    width = min(BARS_SHARE / count, 0.16 * max(len(layer.y), 2))
    for index in range(len(layer.y)):
        left = index + (rank - count / 2) * width
        yield left + 0.04 * width, left + 0.96 * width
