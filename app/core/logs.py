"""The log: a JSON object for each line, or readable lines on a terminal.

An exception or a verdict's fault can quote a learner's code, a hidden input or a secret. So nothing
is searched for and removed: a message's arguments are withheld unless they are of a harmless kind,
and an exception is given as its type and the lines that it passed through.
"""

import json
import logging
import re
import sqlite3
import sys
import threading
import traceback
from datetime import UTC, datetime
from types import TracebackType

from app.core.errors import OperatorError
from sandbox.errors import SandboxUnavailable

WITHHELD = "[withheld]"
_OURS = ("app", "grader", "sandbox")
_NAME = re.compile(r"[\w:./{}-]{1,120}", re.ASCII)
"""An id, a slug, a job's topic or a route."""
_WHERE_A_FAULT_LIES = re.compile(
    r"(checks|solution|figures)\.py([:,] ?(line )?\d+)?"
    r"|the checks process (ran out of time|ended without a result)"
)

log = logging.getLogger(__name__)


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(readable=sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler], force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    # Each of these would otherwise print its text past the formatter.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    sys.excepthook = _uncaught
    threading.excepthook = lambda failed: _uncaught(*failed[:3])


class Formatter(logging.Formatter):
    """`extra={"fields": {...}}` adds keys to the JSON as they are."""

    def __init__(self, readable: bool) -> None:
        super().__init__()
        self._readable = readable

    def format(self, record: logging.LogRecord) -> str:
        time, message = datetime.fromtimestamp(record.created, UTC), _message(record)
        trace = _trace(record.exc_info[1]) if record.exc_info else []
        if self._readable:
            first = f"{time.astimezone():%H:%M:%S} {record.levelname} {message}"
            return "\n    ".join([first, *trace])
        entry = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message,
            **getattr(record, "fields", {}),
        }
        return json.dumps(entry | {"trace": trace} if trace else entry)


def _message(record: logging.LogRecord) -> str:
    package = record.name.partition(".")[0]
    if package == "sandbox":  # It logs only how slots start, which is before any code is in them.
        return record.getMessage()
    message = _harmless(record.msg) if not isinstance(record.msg, str) else record.msg
    if record.args and isinstance(record.args, tuple):
        message = str(message) % tuple(map(_harmless, record.args))
    if package in _OURS:
        return str(message)
    # A library may have put values into the message itself, after its opening words.
    return re.split(r"[\n(?=]|: ", str(message))[0].strip()


def _harmless(value: object) -> object:
    match value:
        case int() | float() | None:
            return value
        case str() if _NAME.fullmatch(value):
            return value
        case str():
            where = _WHERE_A_FAULT_LIES.match(value)
            return f"{where[0]} {WITHHELD}" if where else WITHHELD
        case BaseException():
            return _described(value)
        case _:
            return WITHHELD


def _described(error: BaseException) -> str:
    """Only errors about this host and its database keep their words."""
    kind = type(error).__name__
    psycopg = sys.modules.get("psycopg")  # Slow to import, and SQLite has no use for it.
    if isinstance(error, OperatorError | SandboxUnavailable):
        return str(error)
    if isinstance(error, (sqlite3.OperationalError, (psycopg or sqlite3).OperationalError)):
        return f"{kind}: " + str(error).partition("\n")[0]
    if isinstance(error, OSError) and error.strerror:
        return f"{kind}: {error.strerror}"
    return kind


def _trace(error: BaseException | None) -> list[str]:
    """Each exception and where it was raised, followed by what led to it."""
    lines, seen = [], set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        lines.append(_described(error))
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            lines.append(f"at {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}")
        grouped = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        error = grouped or error.__cause__ or error.__context__
    return lines


def _uncaught(kind: object, error: BaseException | None, where: TracebackType | None) -> None:
    log.critical("Nothing caught this error", exc_info=error)
