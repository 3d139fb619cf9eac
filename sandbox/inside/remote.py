"""The solution process as the checks process sees it. Every reply is checked before it is used."""

import os
import signal
import struct
import time
from dataclasses import dataclass
from typing import Any, Literal

from sandbox.inside.channel import Channel
from sandbox.inside.wire import WireError, decode, encode

MAX_OUTPUT_BYTES = 64 * 1024
# The checks keep replies, and a solution must not be able to run them out of memory.
MAX_TOTAL_BYTES = 256 * 2**20
# Wall time is only a backstop, for code that waits. A tight one would change verdicts under load.
WALL_SECONDS_PER_CPU_SECOND = 5
# What the parent tells of a solution process that has ended: its exit code and CPU seconds.
ENDING = struct.Struct("<id")

Watch = Literal["", "writes", "baseline", "growth"]


@dataclass(frozen=True)
class Raised:
    kind: str
    message: str
    frames: tuple[tuple[int, str], ...] = ()

    @property
    def line(self) -> int | None:
        return self.frames[-1][0] if self.frames else None


@dataclass(frozen=True)
class Reply:
    value: Any = None
    error: Raised | None = None
    output: bytes = b""
    changed: tuple[Any, ...] | None = None
    """The arguments after the call, if it changed any."""
    forbidden: tuple[str, int] | None = None
    """A module that may not be imported, and the line that tried."""
    loop: str | None = None
    """`none`, `loop` or `tampered`, after a call that was watched for loops."""
    line: int | None = None
    """The loop's line, or else the first to overflow or make a NaN."""


@dataclass
class Ended(BaseException):
    """The solution process is gone. Not an Exception, so that no check swallows it."""

    cause: str
    """`timeout`, `waiting`, `memory`, `too-large`, `exited`, `crashed` or `garbled`."""
    detail: str = ""
    line: int | None = None
    output: bytes = b""


class Remote:
    def __init__(self, channel: Channel, ending_fd: int) -> None:
        self.ended = False
        self._channel = channel
        self._ending_fd = ending_fd
        self._bytes_left = MAX_TOTAL_BYTES
        self._cpu_seconds = 0
        self._wall_seconds_left = 0.0
        signal.signal(signal.SIGALRM, _give_up_waiting)

    def load(self, source: str, imports: list[str], cpu_seconds: int, memory_mib: int) -> Reply:
        """Runs the source as a module, under limits that last for the process's whole life."""
        self._cpu_seconds = cpu_seconds
        self._wall_seconds_left = cpu_seconds * WALL_SECONDS_PER_CPU_SECOND
        return self._ask("load", source, imports, cpu_seconds, memory_mib)

    def names(self, wanted: list[str]) -> list[str]:
        """Those of `wanted` that can be called, and the module's own functions and classes."""
        names = self._ask("names", wanted).value
        listed = names[:200] if isinstance(names, list) else []
        return [name[:100] for name in listed if isinstance(name, str)]

    def evaluate(self, source: str) -> Reply:
        return self._ask("evaluate", source)

    def read(self, owner: int, name: str) -> Reply:
        return self._ask("read", owner, name)

    def call(
        self,
        owner: int,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch = "",
    ) -> Reply:
        """Calls a function of the module or object whose handle id is `owner`."""
        return self._ask("call", owner, name, args, kwargs, watch)

    def _ask(self, *request: object) -> Reply:
        message = encode(request)
        start = time.monotonic()
        try:
            signal.setitimer(signal.ITIMER_REAL, max(self._wall_seconds_left, 0.001))
            try:
                return self._exchange(message)
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
                self._wall_seconds_left -= time.monotonic() - start
        except Ended:
            self.ended = True
            raise

    def _exchange(self, message: bytes) -> Reply:
        try:
            self._channel.send(message)
            answer = self._channel.receive()
            self._bytes_left -= len(answer)
            if self._bytes_left < 0:
                raise Ended("too-large", f"more than {MAX_TOTAL_BYTES >> 20} MiB in all")
            return _reply(decode(answer))
        except WireError:
            raise Ended("garbled") from None
        except (EOFError, BrokenPipeError):
            raise self._ending() from None

    def _ending(self) -> BaseException:
        code, cpu_seconds = ENDING.unpack(os.read(self._ending_fd, ENDING.size))
        if code >= 0:
            return Ended("exited", str(code))
        if code != -signal.SIGKILL:
            return Ended("crashed", signal.strsignal(-code) or "")
        if cpu_seconds > self._cpu_seconds / 2:
            return Ended("timeout")
        # The solution cannot send a signal, so this came from the host and is not its fault.
        return SystemExit("the solution process was killed from outside")


def _give_up_waiting(number: int, frame: object) -> None:
    raise Ended("waiting")


def _reply(fields: object) -> Reply:
    if not isinstance(fields, dict):
        raise WireError("not a reply")

    def field(name: str, kind: type) -> Any:
        value = fields.get(name)
        if value is not None and not isinstance(value, kind):
            raise WireError(f"a bad {name}")
        return value

    line = _line(field("line", int))
    output = (field("output", bytes) or b"")[: MAX_OUTPUT_BYTES + 1]
    if cause := field("ended", str):
        if cause not in ("timeout", "memory", "too-large"):
            raise WireError("a bad ending")
        raise Ended(cause, (field("detail", str) or "")[:100], line, output)
    forbidden = None
    match field("forbidden", tuple):
        case (str(module), int(import_line)):
            forbidden = module[:100], _line(import_line) or 0
    return Reply(
        value=fields.get("value"),
        error=_raised(field("error", tuple)),
        output=output,
        changed=field("changed", tuple),
        forbidden=forbidden,
        loop=field("loop", str),
        line=line,
    )


def _raised(error: object) -> Raised | None:
    match error:
        case None:
            return None
        case (str(kind), str(message), list(frames)):
            places = []
            for frame in frames[-8:]:
                match frame:
                    case (int(line), str(function)) if _line(line):
                        places.append((int(line), function[:100]))
            return Raised(kind[:100], message[:500], tuple(places))
    raise WireError("a bad error")


def _line(number: int | None) -> int | None:
    return int(number) if number and 0 < number < 10**6 else None
