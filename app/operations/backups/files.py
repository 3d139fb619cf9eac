"""A backup's file, which gets its name only once it is whole."""

import fcntl
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from app.core.errors import OperatorError
from app.operations.backups.tables import FORMAT

_PARTIAL = ".*.????????.partial"
_GZIP_HEADER_BYTES = 10
_OPENING = f'{{"format": "{FORMAT}"'.encode()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which takes the place of `path` only once it is whole."""
    if path.exists() and not _is_a_backup(path):
        raise OperatorError(f"{path} exists and is not a backup, so it is left alone.")
    _remove_abandoned(path.parent)
    with _new_partial(path) as (file, partial):
        yield file
        file.flush()
        os.fsync(file.fileno())
        partial.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)  # The new name is on disk only once its folder is.
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def _new_partial(path: Path) -> Iterator[tuple[IO[bytes], Path]]:
    """Locked while it is written, which tells it from one whose process was killed."""
    while True:
        descriptor, name = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
        partial = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                with suppress(OSError):  # Where there are no locks, nothing is removed either.
                    fcntl.flock(file, fcntl.LOCK_EX)
                if partial.exists():  # Another backup may have removed it before it was locked.
                    yield file, partial
                    return
        finally:
            partial.unlink(missing_ok=True)


def _remove_abandoned(folder: Path) -> None:
    """Of any backup, since a daily one has a new name each time."""
    for partial in folder.glob(_PARTIAL):
        with suppress(OSError):
            if _is_a_backup(partial):
                with partial.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    partial.unlink()


def _is_a_backup(path: Path) -> bool:
    """One that was cut short counts too, even before its first line."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        packed = file.read(4096)
    try:
        opening = zlib.decompressobj(wbits=31).decompress(packed, len(_OPENING))
    except zlib.error:
        return False
    return opening == _OPENING or len(packed) in (0, _GZIP_HEADER_BYTES)
