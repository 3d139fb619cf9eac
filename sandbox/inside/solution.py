"""The solution process: loads the learner's code and answers calls.

The learner's code can rewrite all of this, so nothing here is trusted. `remote` checks each reply.
"""

import ast
import builtins
import importlib
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from sandbox.inside.channel import Channel
from sandbox.inside.confine import Walls
from sandbox.inside.loops import LoopWatch
from sandbox.inside.objects import Objects
from sandbox.inside.remote import MAX_OUTPUT_BYTES
from sandbox.inside.source import SOURCE_NAME, current_line, learner_frames
from sandbox.inside.wire import WireError, decode, encode

# The kernel kills at the CPU limit. This much earlier, we can still say which line was running.
_NOTICE_SECONDS = 0.05


def serve(channel: Channel, walls: Walls) -> None:
    process = _Process(channel, walls)
    while True:
        process.answer(*decode(channel.receive()))


class _Output(io.RawIOBase):
    """Keeps one byte more than the limit, which tells the other side that it was cut."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_OUTPUT_BYTES + 1 - len(self.kept)]
        return len(data)


class _Process:
    def __init__(self, channel: Channel, walls: Walls) -> None:
        self.channel = channel
        self.walls = walls
        self.module = sys.modules["submission"] = ModuleType("submission")
        self.objects = Objects(self.module)
        self.allowed_imports: set[str] = set()
        self.reply: dict[str, object] = {}
        self.output = _Output()
        self.loops = LoopWatch()
        sys.stdout = sys.stderr = self.stream = io.TextIOWrapper(
            self.output,  # type: ignore[type-var]
            "utf-8",
            "backslashreplace",
            write_through=True,
        )
        np.seterrcall(self.note_float_error)
        np.seterr(over="call", invalid="call", divide="call")
        signal.signal(signal.SIGPROF, self.time_is_up)

    def answer(self, action: str, *details: Any) -> None:
        self.reply = {}
        try:
            self.reply["value"] = getattr(self, action)(*details)
        except MemoryError as error:
            frames = _frames(error)
            self.reply.update(ended="memory", line=frames[-1][0] if frames else None)
        except BaseException as error:
            self.reply["error"] = _describe(error)
        self.send()

    def send(self) -> None:
        if self.output.kept:
            self.reply["output"] = bytes(self.output.kept)
            self.output.kept.clear()
        try:
            message = encode(self.reply, self.objects.keep)
        except WireError as error:
            message = encode({"ended": "too-large", "detail": str(error)})
        except MemoryError:
            message = encode({"ended": "memory"})
        self.channel.send(message)

    def load(self, source: str, imports: list[str], cpu_seconds: int, memory_mib: int) -> None:
        self.walls.limit(cpu_seconds, memory_mib)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds - _NOTICE_SECONDS)
        self.allowed_imports = {*imports, "__future__"}
        namespace = vars(self.module)
        namespace["__builtins__"] = {
            **vars(builtins),
            **self.loops.builtins,
            "__import__": self.guarded(builtins.__import__),
        }
        importlib.import_module = self.guarded(importlib.import_module)
        with warnings.catch_warnings(action="ignore"):
            code = compile(source, SOURCE_NAME, "exec", dont_inherit=True)
        exec(code, namespace)

    def names(self, wanted: list[str]) -> list[str]:
        namespace = vars(self.module)
        own = (n for n, v in namespace.items() if getattr(v, "__module__", "") == "submission")
        return [name for name in (*wanted, *own) if callable(namespace.get(name))][:200]

    def evaluate(self, source: str) -> object:
        """The value of the last line, as a console would show it."""
        namespace = vars(self.module)
        namespace.setdefault("np", np)
        tree = ast.parse(source, "<your call>")
        last = ast.Expression(ast.Constant(None, lineno=1, col_offset=0))
        if tree.body and isinstance(statement := tree.body[-1], ast.Expr):
            last.body = statement.value
            tree.body.pop()
        exec(compile(tree, "<your call>", "exec"), namespace)
        return eval(compile(last, "<your call>", "eval"), namespace)

    def read(self, owner: int, name: str) -> object:
        return getattr(self.objects[owner], name)

    def call(
        self, owner: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: str
    ) -> object:
        function = getattr(self.objects[owner], name)
        live_args = self.objects.resolve(args)
        if watch == "writes":
            for array in _arrays((args, kwargs)):
                array.flags.writeable = False
        if watch in ("baseline", "growth"):
            try:
                with self.loops.watching(baseline=watch == "baseline"):
                    return function(*live_args, **kwargs)
            finally:
                self.reply.update(loop=self.loops.finding, line=self.loops.line)
        before = encode((args, kwargs))
        try:
            return function(*live_args, **kwargs)
        finally:
            if encode((args, kwargs), self.objects.keep) != before:
                self.reply["changed"] = (*args, *kwargs.values())

    def guarded(self, import_function: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        def guarded_import(name: str, *args: Any, **kwargs: Any) -> ModuleType:
            caller = sys._getframe(1)
            if caller.f_globals is vars(self.module) and not self.may_import(name, caller):
                self.reply.setdefault("forbidden", (name, current_line(caller) or 0))
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return import_function(name, *args, **kwargs)

        return guarded_import

    def may_import(self, name: str, caller: FrameType) -> bool:
        package = name.partition(".")[0]
        if package in self.allowed_imports:
            return True
        if "stdlib" in self.allowed_imports and package in sys.stdlib_module_names:
            return True
        # C code imports its own helpers through the builtins of whoever called it.
        mentioned = (*caller.f_code.co_names, *caller.f_code.co_consts)
        return name not in mentioned and package in {"numpy", *sys.stdlib_module_names}

    def note_float_error(self, kind: str, flag: int) -> None:
        self.reply.setdefault("line", current_line(sys._getframe()))

    def time_is_up(self, number: int, frame: FrameType | None) -> None:
        self.reply = {"ended": "timeout", "line": current_line(frame)}
        self.send()
        os._exit(1)


def _arrays(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays(item)


def _frames(error: BaseException) -> list[tuple[int, str]]:
    return learner_frames(error.__traceback__)[-8:]


def _describe(error: BaseException) -> tuple[str, str, list[tuple[int, str]]]:
    if isinstance(error, SyntaxError) and not _frames(error):
        line = error.lineno if error.filename == SOURCE_NAME else None
        return type(error).__name__, error.msg, [(line or 0, "")]
    message = ""
    with suppress(BaseException):
        message = re.sub(r" at 0x[0-9a-f]+", "", str(error)[:500])
    return type(error).__name__, message, _frames(error)
