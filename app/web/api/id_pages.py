"""Cutting a list into pages, at an id or at a position."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import Query

from app.web.api.conventions import Listing

Row = TypeVar("Row")
Item = TypeVar("Item")

IdCursor = Annotated[str, Query(pattern=r"^[0-9]{0,9}$", description="The last page's `next`.")]


def page_of(
    fetch: Callable[[int], Sequence[Row]],
    limit: int,
    id_of: Callable[[Row], object],
    show: Callable[[Row], Item],
) -> Listing[Item]:
    """`fetch` is told how many rows to get."""
    rows = fetch(limit + 1)
    next = str(id_of(rows[limit - 1])) if len(rows) > limit else None
    return Listing(items=[show(row) for row in rows[:limit]], next=next)


def span(cursor: str, limit: int, count: int) -> tuple[slice, str | None]:
    """For a list that is ranked anew each time: its part at a position, and the next cursor."""
    start = int(cursor or 0)
    stop = start + limit
    return slice(start, stop), str(stop) if stop < count else None
