"""What an exercise's figures.py imports. Words are a string, or (English, Turkish)."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.inside.display import Json
from grader.inside.drawing import Drawing
from grader.inside.session import both

__all__ = ["bars", "figure", "heatmap", "line", "plot", "points"]

Words = str | tuple[str, str]
Edges = tuple[float, float]


def figure(en: str = "", *, tr: str = "") -> Callable[[Callable[..., Any]], Drawing]:
    """Makes a function a figure. It returns one `plot`, or yields one for each frame.

    If it takes `solution` it is drawn in the report; if not, wherever a page names it. It may also
    take `reference` and `rng`.
    """
    if not isinstance(en, str) or not (en or tr):
        raise TypeError('give the figure a title, as in @figure("Your probabilities")')
    return lambda function: Drawing(function, both(en, tr))


def plot(
    *layers: Json,
    x_label: Words = "",
    y_label: Words = "",
    caption: Words = "",
    same_scale: bool = False,
    colour_label: Words = "",
    step: Words = "",
) -> Json:
    """Layers lie over each other, except that matrices alone stand side by side as panels."""
    labels = {"x_label": _text(x_label), "y_label": _text(y_label), "caption": _text(caption)}
    labels |= {"colour_label": _text(colour_label), "step": _text(step)}
    return {"layers": list(layers), **labels, "same_scale": same_scale}


def points(
    x: ArrayLike, y: ArrayLike, label: Words = "", *, sizes: ArrayLike = (), marker: str = "auto"
) -> Json:
    return _layer(
        "points", label, x=_numbers(x), y=_numbers(y), sizes=_numbers(sizes), marker=marker
    )


def line(x: ArrayLike, y: ArrayLike, label: Words = "", *, markers: bool = True) -> Json:
    return _layer("line", label, x=_numbers(x), y=_numbers(y), marker="auto" if markers else "none")


def bars(names: Sequence[object], heights: ArrayLike, label: Words = "") -> Json:
    return _layer("bars", label, names=[str(name)[:40] for name in names], y=_numbers(heights))


def heatmap(
    values: ArrayLike,
    label: Words = "",
    *,
    x: Edges | None = None,
    y: Edges | None = None,
    wrong: ArrayLike = (),
) -> Json:
    """A matrix with row 0 at the top, or with `x` and `y` a field whose row 0 lies at `y[0]`."""
    rows = [_numbers(row) for row in np.asarray(values, float)]
    edges = {"x": _numbers(x or ()), "y": _numbers(y or ())}
    return _layer("heatmap", label, values=rows, **edges, wrong=np.argwhere(wrong).tolist())


def _layer(kind: str, label: Words, **data: object) -> Json:
    return {"kind": kind, "label": _text(label), **data}


def _text(words: Words) -> dict[str, str]:
    return both(words, words) if isinstance(words, str) else both(*words)


def _numbers(values: ArrayLike) -> list[float | None]:
    numbers = np.asarray(values, float).ravel().tolist()
    return [float(f"{n:.4g}") if math.isfinite(n) and abs(n) < 1e100 else None for n in numbers]
