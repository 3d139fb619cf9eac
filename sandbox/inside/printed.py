"""What a solution prints, with its warnings."""

import io
import sys
import warnings
from typing import Any

from sandbox.inside.reply import MAX_OUTPUT_BYTES
from sandbox.inside.source import SOURCE_NAME, current_line


class _Sink(io.RawIOBase):
    """Keeps one byte more than the limit, which tells the other side that it was cut."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_OUTPUT_BYTES + 1 - len(self.kept)]
        return len(data)


class Printed:
    """Takes the place of standard output and standard error."""

    def __init__(self) -> None:
        self._sink = _Sink()
        self._warned: set[bytes] = set()
        self._warning_bytes = 0
        self._line: int | None = None
        sys.stdout = sys.stderr = self._stream = io.TextIOWrapper(
            self._sink,  # type: ignore[type-var]
            "utf-8",
            "backslashreplace",
            write_through=True,
        )
        # Python would tell of each place once, but every call needs the line of its overflow.
        warnings.simplefilter("always", RuntimeWarning, append=True)
        warnings.showwarning = self._warn

    def news(self) -> dict[str, object]:
        """The fields of a reply, for all that has happened since the last."""
        kept = self._sink.kept
        if not (kept or self._line):
            return {}
        news = {
            "output": bytes(kept),
            "printed": len(kept) > self._warning_bytes,
            "line": self._line,
        }
        self._sink.kept, self._warning_bytes, self._line = bytearray(), 0, None
        return news

    def _warn(self, message: object, category: type[Warning], *place: Any, **more: Any) -> None:
        line = current_line(sys._getframe())
        said = f"{SOURCE_NAME}:{line or 0}: {category.__name__}: {message}\n"
        if category is RuntimeWarning and " encountered in " in said:
            self._line = self._line or line
        if (text := said.encode(errors="backslashreplace")) not in self._warned:
            self._warned.add(text)
            self._warning_bytes += self._sink.write(text)
