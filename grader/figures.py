"""Plots as plain data. `Words` is `Text` in a verdict and `str` in a report."""

from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import Field, model_validator

from grader.model import Model
from grader.text import Language, Text, pick

Words = TypeVar("Words", Text, str)
Number = Annotated[float, Field(ge=-1e100, le=1e100)]
Numbers = Annotated[
    list[Number | None], Field(max_length=2000, description="null stands for NaN and infinity.")
]
Marker = Literal["auto", "none", "ring", "box", "star", "cross"]


class Layer(Model, Generic[Words]):
    kind: Literal["points", "line", "bars", "heatmap"]
    label: Words
    x: Numbers = Field([], description="For a heat map: its left and right edges, or nothing.")
    y: Numbers = Field([], description="For a heat map: the edges of its first and last rows.")
    sizes: Numbers = Field([], description="The areas of points, relative to each other.")
    names: list[str] = Field([], max_length=50, description="The names under bars.")
    values: list[Numbers] = Field([], max_length=100, description="A heat map's rows.")
    marker: Marker = Field("auto", description="A named shape marks a landmark, not a sample.")
    wrong: list[tuple[int, int]] = Field(
        [], max_length=10_000, description="The row and column of each cell that is at fault."
    )

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        if self.kind == "heatmap":
            rows = {len(row) for row in self.values}
            edges = [*self.x, *self.y]
            sound = len(rows) == 1 and 0 < max(rows) <= 100 and None not in edges
            sound = sound and len(self.x) == len(self.y) in (0, 2)
            sound = sound and all(
                0 <= row < len(self.values) and 0 <= column < max(rows)
                for row, column in self.wrong
            )
        else:
            across = self.names if self.kind == "bars" else self.x
            sound = len(across) == len(self.y) and len(self.sizes) in (0, len(self.y))
        if not sound:
            raise ValueError(f"the lengths in a {self.kind} layer do not agree")
        return self


class Plot(Model, Generic[Words]):
    layers: list[Layer[Words]] = Field(min_length=1, max_length=8)
    x_label: Words
    y_label: Words
    caption: Words
    same_scale: bool = Field(description="Whether a unit is as long on both axes.")
    colour_label: Words | None = Field(None, description="What a heat map's colours measure.")
    step: Words | None = Field(None, description="The frame's name, in place of its number.")


class Figure(Model, Generic[Words]):
    name: str
    title: Words
    frames: list[Plot[Words]] = Field(min_length=1, max_length=50)


def in_language(figure: Figure[Text], language: Language) -> Figure[str]:
    def worded(item: Any) -> Any:
        if isinstance(item, Model):
            return {name: worded(field) for name, field in item}
        if isinstance(item, list) and item and isinstance(item[0], Model):
            return list(map(worded, item))
        return pick(item, language) if isinstance(item, dict) else item

    return Figure[str].model_validate(worded(figure))
