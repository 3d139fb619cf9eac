"""Sees Python-level work that grows with the input, however the loop is spelt.

Each line's runs are counted on a small input and then on a large one. Vectorised code runs its
lines equally often on both. Loops that live in C (`sum(array)`, `map`, `np.vectorize`) run no line
of their own, so they are made to pass through one here.
"""

import ctypes
import gc
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sys import addaudithook, settrace
from types import FrameType
from typing import Any

import numpy as np

from sandbox.inside.source import SOURCE_NAME, current_line

SMALL_N, LARGE_N = 8, 1024
# Lets through a branch taken only on large inputs, and a loop that halves its input.
SPARE_RUNS = 10
# Printing an array and importing a module are not work on the rows.
_IGNORED_FILES = ("arrayprint.py", "<frozen importlib._bootstrap>")


class LoopFound(BaseException):
    """Ends the call early: the rest of the loop would tell nothing new."""


class LoopWatch:
    def __init__(self) -> None:
        self.finding = "none"
        self.line: int | None = None
        self.runs: Counter[tuple[str, int]] = Counter()
        self.step = 0
        self.grown = False
        self.open_frames = 0
        self.ignored_frame: FrameType | None = None
        self.audited = False
        self.builtins = {"map": _with_visible_callback(map)}
        vars(itertools)["starmap"] = _with_visible_callback(itertools.starmap)
        for module in (np, sys.modules[np.vectorize.__init__.__module__]):
            vars(module)["frompyfunc"] = _frompyfunc

    @contextmanager
    def watching(self, baseline: bool) -> Iterator[None]:
        if not self.audited:
            addaudithook(self.audit)
            self.audited = True
        if baseline and self.grown:
            self.runs.clear()
        self.finding, self.line, self.grown = "none", None, not baseline
        self.open_frames = 0
        _set_array_iterator(_iterate_visibly, _PYTHON_ITER)
        settrace(self.enter)
        self.step = -1 if baseline else 1
        try:
            yield
        finally:
            self.step = 0
            settrace(None)
            if self.open_frames and self.finding == "none":
                self.finding = "tampered"
            _set_array_iterator(_array_iter, _ARRAY_ITER)

    def audit(self, event: str, details: object) -> None:
        if self.step and event == "sys.settrace" and self.finding == "none":
            self.finding, self.line = "tampered", current_line(sys._getframe())

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if self.ignored_frame:
            return None
        if frame.f_code.co_filename.endswith(_IGNORED_FILES):
            self.ignored_frame = frame
        # A frame of the learner's whose return is never seen has had its tracing switched off.
        self.open_frames += frame.f_code.co_filename == SOURCE_NAME
        return self.count

    def count(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line" and not self.ignored_frame:
            place = frame.f_code.co_filename, frame.f_lineno
            self.runs[place] += self.step
            if self.runs[place] > SPARE_RUNS:
                self.finding, self.line = "loop", current_line(frame)
                raise LoopFound
        elif event == "return":
            self.open_frames -= frame.f_code.co_filename == SOURCE_NAME and frame.f_trace_lines
            if frame is self.ignored_frame:
                self.ignored_frame = None
        return self.count


def _visible(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*args)


def _with_visible_callback(iterator_type: Any) -> type:
    def new(cls: type, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return iterator_type.__new__(cls, _visible(function), *args, **kwargs)

    return type(iterator_type.__name__, (iterator_type,), {"__new__": new})


def _frompyfunc(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return _numpy_frompyfunc(_visible(function), *args, **kwargs)


def _iterate_visibly(array: np.ndarray) -> Iterator[Any]:
    return map(_visible(lambda item: item), _array_iter(array))


def _iter_slot_of(owner: type) -> int:
    get_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
    address: int = get_slot(("PyType_GetSlot", ctypes.pythonapi))(owner, _PY_TP_ITER)
    return address


def _set_array_iterator(method: object, slot: int) -> None:
    """Does what assigning to `np.ndarray.__iter__` would, were that type not closed to it."""
    _array_attributes["__iter__"] = method
    _array_type[_ITER_INDEX] = slot
    _type_modified(ctypes.py_object(np.ndarray))


_PY_TP_ITER = 62
_numpy_frompyfunc: Any = np.frompyfunc
_array_iter = np.ndarray.__iter__
_array_attributes = gc.get_referents(vars(np.ndarray))[0]
_array_type = (ctypes.c_void_p * 40).from_address(id(np.ndarray))
_type_modified = ctypes.pythonapi.PyType_Modified
_ARRAY_ITER = _iter_slot_of(np.ndarray)
_PYTHON_ITER = _iter_slot_of(type("Iterable", (), {"__iter__": _iterate_visibly}))
_ITER_INDEX = list(_array_type).index(_ARRAY_ITER)
