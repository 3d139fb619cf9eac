"""Turns each frame of a figure into the shapes, labels and legend that the template prints."""

import math
from dataclasses import dataclass

from app.web.charts import marks
from app.web.charts.axes import MINUS, WIDTH, Axis, number, tick_labels
from app.web.charts.description import describe
from app.web.charts.heat import SHADES, Cells, Shade
from app.web.charts.scales import Scale, matrix_shape, names, of_kind, panels, scales
from grader.figures import Figure, Layer, Plot
from grader.text import Language

MISSING = "✗"
# What fits across a phone.
MOST_NAMES = 8
MOST_VALUES = 8
MOST_CHARACTERS = 36


@dataclass(frozen=True)
class Shape:
    classes: str
    path: str


@dataclass(frozen=True)
class Label:
    """Text at a place given in percent of the box, from its top left."""

    text: str
    x: float = 0
    y: float = 0
    classes: str = ""


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    text: str
    shapes: list[Shape]
    view_box: str = "0 0 72 40"


@dataclass(frozen=True)
class Ramp:
    """The legend of a heat map."""

    text: str
    low: str
    high: str
    shades: list[str]


def lay_out(figure: Figure[str], language: Language) -> list[list["Chart"]]:
    """Each frame's panels. Most frames have one."""
    frames = [panels(plot) for plot in figure.frames]
    scale = iter(scales([plot for frame in frames for plot in frame]))
    return [
        [Chart(plot, next(scale), language, small=len(frame) > 1) for plot in frame]
        for frame in frames
    ]


class Chart:
    def __init__(self, plot: Plot[str], scale: Scale, language: Language, small: bool) -> None:
        self._small = small
        self._scale, self._box, self._language = scale, scale.box, language
        self.plot = plot
        self.width, self.height = WIDTH, scale.box.height
        self.description = describe(plot, language)
        self.shapes: list[Shape] = []
        self.labels: list[Label] = []
        self.keys: list[Key] = []
        self.ramp: Ramp | None = None
        self.has_missing = False
        self.names: list[str] = []
        self.x_ticks: list[Label] = []
        self.y_ticks: list[Label] = []

        self._add_axes()
        for layer in of_kind(plot.layers, "heatmap"):
            self._add_heat_map(layer)
        drawn = [layer for layer in plot.layers if layer.kind != "heatmap"]
        landmarks = [layer for layer in of_kind(drawn, "points") if layer.marker != "auto"]
        coloured = [layer for layer in drawn if layer not in landmarks]
        for series, layer in enumerate(coloured):
            add = {"points": self._add_points, "line": self._add_line, "bars": self._add_bars}
            sample = add[layer.kind](layer, series)
            # A layer with nothing to draw would otherwise look as if it lay behind another.
            lost = set(layer.y) == {None}
            self.has_missing |= lost
            if layer.label:
                self.keys.append(Key(f"{layer.label} {MISSING}" if lost else layer.label, sample))
        for layer in landmarks:
            self._add_landmarks(layer)

    def _add_axes(self) -> None:
        box, under_bars = self._box, names(self.plot)
        up = self._ticks(box.y, 7 if box.height > 450 else 4)
        self.y_ticks = [Label(text, y=_percent(1 - share)) for share, text in up]
        grid = "".join(f"M0 {round(box.height * (1 - share))}H{WIDTH}" for share, _ in up)
        if not matrix_shape(self.plot):
            self.shapes.append(Shape("gridlines", grid))
        if not under_bars:
            across = self._ticks(box.x, 8)
            if sum(len(text) + 2 for _, text in across) > MOST_CHARACTERS:
                across = self._ticks(box.x, 4)
            self.x_ticks = [Label(text, x=_percent(share)) for share, text in across]
        elif len(under_bars) <= MOST_NAMES:
            self.names = under_bars
        else:
            short = [name if len(name) <= 10 else f"{name[:9]}…" for name in under_bars]
            stride = math.ceil(len(short) * (max(map(len, short)) + 1) / MOST_CHARACTERS)
            shown = list(enumerate(short))[::stride]
            self.x_ticks = [Label(name, x=_percent(box.x.share(n))) for n, name in shown]

    def _ticks(self, axis: Axis, most: int) -> list[tuple[float, str]]:
        ticks = axis.ticks(most)
        texts = tick_labels(ticks, self._language)
        return [(axis.share(float(tick)), text) for tick, text in zip(ticks, texts, strict=True)]

    def _add_points(self, layer: Layer[str], series: int) -> list[Shape]:
        classes = f"points series-{series}"
        self.shapes.append(
            Shape(classes, marks.points(layer, series, self._box, self._scale.sizing))
        )
        return [Shape(classes, marks.marker(series, 52, 20, 13))]

    def _add_landmarks(self, layer: Layer[str]) -> None:
        classes = f"landmark as-{layer.marker}"
        self.shapes.append(Shape(classes, marks.points(layer, 0, self._box, self._scale.sizing)))
        if layer.label and layer.x:
            sample = Shape(classes, marks.landmark(layer.marker, 0, 0))
            self.keys.append(Key(layer.label, [sample], "-86 -34 122 68"))

    def _add_line(self, layer: Layer[str], series: int) -> list[Shape]:
        parts = marks.stretches(layer, self._box)
        curve, dots = f"curve series-{series}", f"points series-{series}"
        markers = marks.line_markers(parts, series) if layer.marker == "auto" else ""
        self.shapes += [Shape(curve, marks.line(parts)), Shape(dots, markers)]
        sample = marks.marker(series, 36, 20, 10) if markers else ""
        return [Shape(curve, "M0 20H72"), Shape(dots, sample)]

    def _add_bars(self, layer: Layer[str], series: int) -> list[Shape]:
        box, path = self._box, ""
        side_by_side = of_kind(self.plot.layers, "bars")
        rank = [other is layer for other in side_by_side].index(True)
        few = len(side_by_side) * len(names(self.plot)) <= MOST_VALUES
        places = marks.bar_places(layer, rank, len(side_by_side))
        for (start, end), value in zip(places, layer.y, strict=True):
            left, right, top = box.across(start), box.across(end), box.down(value or 0)
            if value is None:
                self.has_missing = True
                self._label(MISSING, (left + right) / 2, top, "above missing")
                continue
            path += marks.rectangle(left, top, right, box.down(0))
            if few:
                text = number(value, self._language, digits=3 if abs(value) >= 0.1 else 2)
                self._label(text, (left + right) / 2, top, "below" if value < 0 else "above")
        styles = [f"bars series-{series}", f"texture-{rank % 4}"]
        self.shapes += [Shape(style, path) for style in styles[: 2 if rank % 4 else 1]]
        self.shapes.append(Shape("zero", f"M0 {box.down(0)}H{WIDTH}"))
        return [Shape(style, marks.rectangle(28, 2, 70, 38)) for style in styles]

    def _add_heat_map(self, layer: Layer[str]) -> None:
        shading = self._scale.shading
        cells = Cells(layer, shading, self._box)
        # Whatever is drawn over a heat map must stand out from it.
        tone = "heat pale" if len(self.plot.layers) > 1 else "heat"
        paths = cells.paths()
        self.shapes += [Shape(_heat(tone, shade), path) for shade, path in paths.items()]
        if None in paths:
            sample = Shape("texture-3", marks.rectangle(28, 2, 70, 38))
            self.keys.append(Key("NaN, ∞", [sample]))
        most = MOST_VALUES // 2 if self._small else MOST_VALUES
        if not layer.x and len(cells.xs) <= most + 1 and len(cells.ys) <= 13:
            self._write_values(layer, cells)
        else:
            self.shapes.append(Shape("border", cells.border()))
        self.shapes += [Shape(style, cells.outline(layer.wrong)) for style in ("halo", "fault")]
        self._add_colour_key(layer, tone)

    def _add_colour_key(self, layer: Layer[str], tone: str) -> None:
        shading = self._scale.shading
        text = self.plot.colour_label or ("" if self._small else layer.label)
        if layer.x and {value for row in layer.values for value in row} <= {-1, 1}:
            # Two classes, with nothing in between for a ramp to show.
            for value, name in ((-1, f"{MINUS}1"), (1, "+1")):
                patch = Shape(_heat(tone, shading.shade(value)), marks.rectangle(28, 2, 70, 38))
                self.keys.append(Key(f"{text}: {name}" if text else name, [patch]))
            return
        low, high = (number(end, self._language, 3) for end in (shading.low, shading.high))
        self.ramp = Ramp(text, low, high, [_heat(tone, s) for s in shading.shades])

    def _write_values(self, layer: Layer[str], cells: Cells) -> None:
        digits = 3 if len(cells.xs) <= (4 if self._small else 6) else 2
        wrong = set(layer.wrong)
        for i, row in enumerate(layer.values):
            for j, value in enumerate(row):
                text = MISSING if value is None else number(value, self._language, digits)
                x, y = sum(cells.xs[j : j + 2]) / 2, sum(cells.ys[i : i + 2]) / 2
                deep = abs(cells.shades[i][j] or 0) > 0.7 * SHADES and len(self.plot.layers) == 1
                self._label(text, x, y, "cell deep" if deep else "cell")
                if (i, j) in wrong and value is not None:
                    self._label(MISSING, cells.xs[j + 1], cells.ys[i], "corner")

    def _label(self, text: str, x: float, y: float, classes: str) -> None:
        self.labels.append(Label(text, _percent(x / WIDTH), _percent(y / self.height), classes))


def _heat(tone: str, shade: Shade) -> str:
    if shade is None:
        return "texture-3"
    return f"{tone} series-{int(shade > 0)} depth-{abs(shade)}"


def _percent(share: float) -> float:
    return round(100 * share, 2)
