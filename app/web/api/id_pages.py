"""Lists whose cursor is a row's id."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import Query

from app.web.api.conventions import MAX_LIMIT, Listing

Row = TypeVar("Row")
Item = TypeVar("Item")

IdCursor = Annotated[
    str, Query(pattern=r"^[0-9]{0,9}$", description="The `next` of the page before.")
]


def page_of(
    fetch: Callable[[int], Sequence[Row]],
    limit: int,
    id_of: Callable[[Row], int],
    show: Callable[[Row], Item],
) -> Listing[Item]:
    """`fetch` is told how many rows to get."""
    size = min(limit, MAX_LIMIT)
    rows = fetch(size + 1)
    next = str(id_of(rows[size - 1])) if len(rows) > size else None
    return Listing(items=[show(row) for row in rows[:size]], next=next)
