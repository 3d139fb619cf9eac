"""One scale for all the frames that share their axes, so that what moves is the data."""

from collections import defaultdict
from dataclasses import dataclass, replace

from app.web.charts.axes import WIDTH, Axis, Box, finite
from app.web.charts.heat import Shading
from app.web.charts.marks import Sizing
from grader.figures import Layer, Plot

USUAL_HEIGHT = 620
FLATTEST, TALLEST = 0.3, 1.15


@dataclass(frozen=True)
class Scale:
    box: Box
    sizing: Sizing
    shading: Shading


def scales(frames: list[Plot[str]]) -> list[Scale]:
    """The scale of each frame."""
    groups: dict[object, list[Plot[str]]] = defaultdict(list)
    for frame in frames:
        groups[_axes_of(frame)].append(frame)
    shared = {axes: _scale(group) for axes, group in groups.items()}
    return [_fitted(shared[_axes_of(frame)], frame) for frame in frames]


def panels(plot: Plot[str]) -> list[Plot[str]]:
    """Matrices would hide each other, so each gets axes of its own."""
    if all(layer.kind == "heatmap" and not layer.x for layer in plot.layers):
        return [plot.model_copy(update={"layers": [layer]}) for layer in plot.layers]
    return [plot]


def names(plot: Plot[str]) -> list[str]:
    """What stands under the bars, if the plot has any."""
    return max((layer.names for layer in of_kind(plot.layers, "bars")), key=len, default=[])


def matrix_shape(plot: Plot[str]) -> tuple[int, int] | None:
    matrices = (layer.values for layer in of_kind(plot.layers, "heatmap") if not layer.x)
    return next(((len(rows), len(rows[0])) for rows in matrices), None)


def of_kind(layers: list[Layer[str]], kind: str) -> list[Layer[str]]:
    return [layer for layer in layers if layer.kind == kind]


def _axes_of(plot: Plot[str]) -> object:
    return plot.x_label, plot.y_label, plot.same_scale, bool(names(plot)), not matrix_shape(plot)


def _fitted(scale: Scale, plot: Plot[str]) -> Scale:
    """Matrices share their colours and bars their heights, however many each has."""
    if matrix_shape(plot):
        return replace(scale, box=_box(plot, plot.layers))
    if not names(plot):
        return scale
    return replace(scale, box=replace(scale.box, x=Axis.counting(len(names(plot)))))


def _scale(frames: list[Plot[str]]) -> Scale:
    layers = [layer for frame in frames for layer in frame.layers]
    sizing, shading = Sizing.of(of_kind(layers, "points")), Shading.of(of_kind(layers, "heatmap"))
    return Scale(_box(frames[0], layers), sizing, shading)


def _box(plot: Plot[str], layers: list[Layer[str]]) -> Box:
    if shape := matrix_shape(plot):
        rows, columns = shape
        height = round(WIDTH * min(max(rows / columns, FLATTEST), TALLEST))
        return Box(Axis.counting(columns), Axis(rows - 0.5, -0.5, whole=True), height)
    xs = finite(x for layer in layers for x in layer.x)
    ys = finite(y for layer in layers for y in layer.y)
    if names(plot):
        return Box(Axis.around(xs), _from_zero(ys), USUAL_HEIGHT)
    x, y = Axis.around(xs), Axis.around(ys)
    if not of_kind(layers, "heatmap"):  # A field fills its box; points need room at the edge.
        x, y = x.widened(x.span * 1.06), y.widened(y.span * 1.1)
    if not plot.same_scale:
        return Box(x, y, USUAL_HEIGHT)
    x, y = x.widened(y.span / TALLEST), y.widened(x.span * FLATTEST)
    return Box(x, y, round(WIDTH * y.span / x.span))


def _from_zero(heights: list[float]) -> Axis:
    """Leaves room beyond the bars for their values."""
    axis = Axis.around([0, *heights] if any(heights) else [0, 1])
    room = axis.span / 8
    return replace(axis, start=axis.start - room if axis.start else 0, end=axis.end + room)
