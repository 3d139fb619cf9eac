"""A plot in words, for readers who cannot see it."""

from app.web.charts.axes import finite, number
from app.web.language import translations
from grader.figures import Layer, Plot
from grader.text import Language

MOST_LISTED = 16


def describe(plot: Plot[str], language: Language) -> str:
    _ = translations(language).gettext
    kinds = {"points": _("Points"), "line": _("Line"), "bars": _("Bars"), "heatmap": _("Heat map")}
    axes = _("Across: %(x)s. Up: %(y)s.") % {"x": plot.x_label or "x", "y": plot.y_label or "y"}
    layers = (
        f"{', '.join(filter(None, (kinds[layer.kind], layer.label)))}: {_data(layer, language)}."
        for layer in plot.layers
    )
    return " ".join((axes, *layers))


def _data(layer: Layer[str], language: Language) -> str:
    _ = translations(language).gettext

    def say(value: float | None) -> str:
        return _("not a finite number") if value is None else number(value, language)

    def extent(values: list[float | None]) -> str:
        known = finite(values)
        if not known:
            return say(None)
        return _("from %(low)s to %(high)s") % {"low": say(min(known)), "high": say(max(known))}

    if layer.kind == "bars":
        return "; ".join(f"{name}: {say(y)}" for name, y in zip(layer.names, layer.y, strict=True))
    if layer.kind == "heatmap":
        cells = [value for row in layer.values for value in row]
        if len(cells) <= 4 * MOST_LISTED:
            return " / ".join("; ".join(map(say, row)) for row in layer.values)
        return extent(cells)
    if len(layer.x) <= MOST_LISTED:
        return " ".join(f"({say(x)}; {say(y)})" for x, y in zip(layer.x, layer.y, strict=True))
    return f"n = {len(layer.x)}; x: {extent(layer.x)}; y: {extent(layer.y)}"
