"""Turns formulas and code into HTML in other processes, which may die of it while ours lives.

No look at the source can tell what is safe. The LaTeX converter is native code that overflows its
stack on `\\hat\\hat…`, fills memory on a command that doubles its argument, and takes hours on
forty open brackets. Some of Pygments' patterns take exponential time too.
"""

import atexit
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from typing import Literal, NamedTuple

MAX_MILLISECONDS = 250
"""Of CPU, for one conversion. An ordinary formula takes less than one."""
_PROCESSES = 2


class Converted(NamedTuple):
    html: str | None
    """None if it was too much for the process."""
    error: str | None
    milliseconds: float


class _Converter:
    """Its process starts at first use, and ends with our end of its input."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._close)

    def ask(self, request: object) -> Converted:
        if self._process and self._process.poll() is not None:
            self._close()
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        if (answer := process.stdout.readline()).endswith(b"\n"):
            return Converted(*json.loads(answer))
        process.wait()
        return Converted(None, None, MAX_MILLISECONDS)

    def _close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    program = Path(__file__).with_name("converter.py")
    process = subprocess.Popen(
        [sys.executable, "-P", program, str(MAX_MILLISECONDS / 1000)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C is for us, and we may still have pages to finish.
    )
    assert process.stdout
    if not process.stdout.readline():  # Or a fault of this host would be blamed on every formula.
        process.communicate()
        raise OSError(f"{program} did not start")
    return process


# The one that was used last is taken first, so a second process starts only under load.
_idle: LifoQueue[_Converter] = LifoQueue()
for _ in range(_PROCESSES):
    _idle.put(_Converter())


def convert(kind: Literal["formula", "code"], option: bool | str, source: str) -> Converted:
    """The option says whether a formula is displayed, or names the code's language."""
    converter = _idle.get()
    try:
        return converter.ask([kind, option, source])
    finally:
        _idle.put(converter)
