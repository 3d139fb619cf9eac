"""Writes a backup: one moment of the database, which stays in use."""

import gzip
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import select

from app.core.database import Database
from app.core.errors import OperatorError
from app.models.base import now
from app.operations.backups.tables import BATCH_ROWS, FORMAT, encode, revision_of, tables_in


def write(database: Database, file: IO[bytes]) -> int:
    """Returns the number of rows."""
    with database.snapshot() as connection:
        if not (revision := revision_of(connection)):
            raise OperatorError(f"There is nothing to back up: {database} has never been used.")
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:

            def put(value: object) -> None:
                packed.write(json.dumps(value, default=encode).encode() + b"\n")

            put({"format": FORMAT, "revision": revision, "made_at": now()})
            rows = 0
            for table in tables_in(connection):
                put({"table": table.name, "columns": table.columns.keys()})
                query = select(table).order_by(*table.primary_key)
                with connection.execute(query.execution_options(yield_per=BATCH_ROWS)) as found:
                    for row in found:
                        put(list(row))
                        rows += 1
            put({"rows": rows})
    return rows


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which takes the place of `path` only once it is whole."""
    if path.exists() and not _is_replaceable(path):
        raise OperatorError(f"{path} exists and is not a backup, so it is left alone.")
    descriptor, partial = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    if os.name == "posix":  # The new name is on disk only once its folder is.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with gzip.open(path) as packed:
            opening = packed.read(40)
    except (gzip.BadGzipFile, EOFError):
        return False
    return not opening or FORMAT.encode() in opening
