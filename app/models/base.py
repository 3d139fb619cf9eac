"""What every table shares."""

import zlib
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    Column,
    DateTime,
    Dialect,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, mapped_column

from grader.verdict import Verdict

clock: Callable[[], datetime] = partial(datetime.now, UTC)
"""Tests replace this. Everything else calls `now`, which is safe to import by name."""


def now() -> datetime:
    return clock()


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so times go in as UTC and are marked as UTC on the way out."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value and value.tzinfo is None:
            raise ValueError("a time needs a time zone")
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class PackedVerdict(TypeDecorator[Verdict]):
    """Compressed JSON. Verdicts are most of the database, and shrink to a small fraction."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Verdict | None, dialect: Dialect) -> bytes | None:
        return zlib.compress(value.model_dump_json().encode()) if value else None

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Verdict | None:
        return Verdict.model_validate_json(zlib.decompress(value)) if value else None


Id = Annotated[int, mapped_column(primary_key=True)]
Digest = Annotated[str, mapped_column(String(64))]
CreatedAt = Annotated[datetime, mapped_column(default=now)]


class Base(DeclarativeBase):
    # Named constraints can be altered by a later migration, on SQLite too.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: UtcTime,
        Verdict: PackedVerdict,
    }

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Or SQLite gives a deleted row's id to the next, which an open page or the feed may name.
        if isinstance(table := cls.__table__, Table) and table.autoincrement_column is not None:
            table.dialect_kwargs["sqlite_autoincrement"] = True


def references_to(target: Table) -> list[tuple[Column[Any], Column[Any]]]:
    """Each foreign key's column, with the column of `target` that it names."""
    keys = (key for table in Base.metadata.sorted_tables for key in table.foreign_keys)
    return [(key.parent, key.column) for key in keys if key.column.table is target]
