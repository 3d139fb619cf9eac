"""An exercise's own solutions, run in the checks process but answering as the learner's does."""

import inspect
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from sandbox.inside.objects import Objects
from sandbox.inside.remote import Ended, Raised, Reply, Watch
from sandbox.inside.wire import decode, encode


class Local:
    def __init__(self, code: CodeType) -> None:
        self.file = code.co_filename
        self.module = ModuleType("builtins")
        exec(code, vars(self.module))
        self._objects = Objects(self.module)

    def read(self, owner: int, name: str) -> Reply:
        try:
            return Reply(self._crossed(getattr(self._objects[owner], name)))
        except Exception as error:
            return Reply(error=raised_in(self.file, error))

    def call(
        self,
        owner: int,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch = "",
    ) -> Reply:
        """Any `watch` makes it look for changed arguments."""
        own_args, own_kwargs = self._crossed(args), kwargs and self._crossed(kwargs)
        try:
            function = getattr(self._objects[owner], name)
            value = self._crossed(function(*self._objects.resolve(own_args), **own_kwargs))
        except Exception as error:
            return Reply(error=raised_in(self.file, error))
        keep = self._objects.keep
        if watch and encode((own_args, own_kwargs), keep) != encode((args, kwargs), keep):
            return Reply(value, changed=(*own_args, *own_kwargs.values()))
        return Reply(value)

    def has_method(self, owner: int, name: str) -> bool:
        return callable(getattr(self._objects[owner], name, None))

    def parameters(self, owner: int, name: str) -> list[str]:
        return list(inspect.signature(getattr(self._objects[owner], name)).parameters)

    def _crossed(self, value: Any) -> Any:
        """The value as it would arrive in another process. The usual kinds take a short cut."""
        kind = type(value)
        if value is None or kind in (int, float, np.float64, np.int64):
            return value
        if kind is np.ndarray and value.dtype.kind in "biuf":
            return value.copy()
        if kind in (tuple, list):
            return kind(map(self._crossed, value))
        return decode(encode(value, self._objects.keep))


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
