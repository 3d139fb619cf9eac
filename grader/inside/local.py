"""An exercise's own solutions, run in the checks process but answering as the learner's does."""

import inspect
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from sandbox.inside.objects import Objects
from sandbox.inside.reply import Change, Ended, Raised, Reply, Watch
from sandbox.inside.wire import decode, encode, refuse


class Local:
    def __init__(self, code: CodeType) -> None:
        self.file = code.co_filename
        self.module = ModuleType("builtins")
        exec(code, vars(self.module))
        self._objects = Objects(self.module)

    def read(self, owner: int, name: str) -> Reply:
        return self._reply(lambda: getattr(self._objects[owner], name), self._objects.keep)

    def contents(self, value: object) -> Reply:
        return self._reply(lambda: self._objects.resolve(value), self._objects.by_value())

    def call(
        self, owner: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
    ) -> Reply:
        objects = self._objects
        args, kwargs = given = objects.resolve(_crossed((args, kwargs), refuse))
        before = watch.inputs and encode(given, objects.keep)
        keep = objects.by_value(owner) if watch.by_value else objects.keep
        reply = self._reply(lambda: getattr(objects[owner], name)(*args, **kwargs), keep)
        if before and encode(given, objects.keep) != before:
            reply.changed = Change(0, (*args, *kwargs.values()))
        return reply

    def as_data(self, value: object) -> Any:
        """A value that the checks made, as it would arrive from a solution to be compared."""
        return _crossed(value, self._objects.by_value())

    def has_method(self, owner: int, name: str) -> bool:
        return callable(getattr(self._objects[owner], name, None))

    def makes_objects(self, name: str) -> bool:
        """Whether it is a class whose instances stay behind, and do not cross as data."""
        found = getattr(self.module, name, None)
        return isinstance(found, type) and not issubclass(found, dict | list | tuple | np.ndarray)

    def parameters(self, owner: int, name: str) -> list[str]:
        try:
            return list(inspect.signature(getattr(self._objects[owner], name)).parameters)
        except ValueError:  # Not every function that is written in C tells.
            return []

    def _reply(self, answer: Callable[[], object], keep: Callable[[object], object]) -> Reply:
        try:
            return Reply(_crossed(answer(), keep))
        except Exception as error:
            return Reply(error=raised_in(self.file, error))


def _crossed(value: Any, keep: Callable[[object], object]) -> Any:
    """The value as it would arrive in another process. The usual kinds take a short cut."""
    kind = type(value)
    if value is None or kind in (int, float, np.float64, np.int64):
        return value
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return value.copy()
    if kind in (tuple, list) or (kind is dict and not value):
        return kind([_crossed(item, keep) for item in value])
    return decode(encode(value, keep))


def raised_in(file: str, error: BaseException) -> Raised:
    """The error, with its frames in `file`."""
    if isinstance(error, SyntaxError):
        return Raised(type(error).__name__, error.msg, ((error.lineno or 0, ""),))
    frames = tuple(
        (line, frame.f_code.co_name)
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_code.co_filename == file
    )
    return Raised(type(error).__name__, str(error)[:500], frames)


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises Ended inside the block once it has used this much CPU time."""

    def stop(number: int, frame: object) -> None:
        raise Ended("timeout")

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
