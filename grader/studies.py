"""Where the studies of exercises are kept, so that no process has to make one again.

A study is only a saving. So a store that fails says nothing, and one that is damaged is a miss.
"""

import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Protocol

MOST_KEPT = 500
_CHECKSUM_BYTES = 32


class Studies(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, study: bytes) -> None: ...


class StudyFolder:
    """For its owner alone, since a study holds the reference and the checks."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> bytes | None:
        with suppress(OSError):
            content = (self._folder / key).read_bytes()
            checksum, study = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if sha256(study).digest() == checksum:
                return study
        return None

    def put(self, key: str, study: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(sha256(study).digest() + study)
            Path(file.name).replace(self._folder / key)
            by_age = sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime)
            for path in by_age[:-MOST_KEPT]:
                path.unlink()
