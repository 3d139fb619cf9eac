"""What SQLite needs and PostgreSQL does not."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection

from app.core.errors import OperatorError

BUSY_SECONDS = 30
OLDEST_VERSION = (3, 35)
"""The first with RETURNING."""


def check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        raise OperatorError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and ndkata needs 3.35 or newer. "
            "Install ndkata in a Python that brings its own, as those of uv and conda do "
            "(`uv tool install --managed-python .` in a clone), or set NDKATA_DATABASE_URL to "
            "a PostgreSQL database. `ndkata backup` works here, to move what you have."
        )


@contextmanager
def sole_server(url: URL) -> Iterator[None]:
    """A server's queue is in its memory, so no other would hear of its work. Raises OperatorError.

    The kernel frees the lock however its process ends. It is on a file of its own, since closing
    the database's file would drop SQLite's locks on it.
    """
    database = Path(url.database or "").resolve()
    with ExitStack() as stack:
        try:
            lock = os.open(f"{database}.lock", os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OperatorError(
                f"Another ndkata is already serving {database}, and SQLite allows only one. "
                "Stop that one, or set NDKATA_DATA_DIR to another folder. "
                "Several servers can share a PostgreSQL database."
            ) from None
        except OSError as error:
            raise OperatorError(f"Cannot lock {database}.lock ({error.strerror}).") from error
        yield


def configure(connection: sqlite3.Connection, record: object) -> None:
    connection.isolation_level = None  # `begin` starts transactions, not the driver.
    connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    _enter_wal_mode(connection)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    # When two processes do this to a new file at once, one fails without the busy timeout.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def begin(connection: Connection) -> None:
    # A writer locks before it reads, so what it read is still true when it commits.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
