"""Counts how often each line of Python runs during a call.

Loops that live in C (`sum(array)`, `map`, `np.vectorize`) run no line of their own, so they are
made to pass through one here.
"""

import ctypes
import functools
import gc
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from sys import gettrace, settrace
from types import FrameType
from typing import Any

import numpy as np

from sandbox.inside.source import SOURCE_NAME, learner_stack

# Printing an array, warning, importing and the sandbox's own work are not work on the rows.
_IGNORED_ENDINGS = ("arrayprint.py", "warnings.py", "<frozen importlib._bootstrap>")
_SANDBOX, _THIS_FILE = "<sandbox.inside.", f"<{__name__}>"


class TooManySteps(BaseException):
    """Ends a call early: the rest of its loop would tell nothing new."""


class StepCount:
    """Of one call. Once a line has run `most` times the counting ends, or with `stop` the call."""

    def __init__(self, most: int, stop: bool) -> None:
        self._is_whole = True
        self._most = most
        self._stop = stop
        self._runs: dict[tuple[str, int], int] = {}
        self._frames: dict[tuple[str, int], list[tuple[int, str]]] = {}

    def during(self, call: Callable[[], Any], cross: Callable[[Any], bytes]) -> bytes:
        """Counts while the answer is made into bytes too, since a lazy one does its work then."""
        tracer = self._enter
        sys._getframe().f_trace = self._count
        settrace(tracer)
        try:
            return cross(call())
        finally:
            # Python drops a tracer that raises, as this one does at the recursion limit.
            self._is_whole = gettrace() is tracer
            settrace(None)

    def news(self) -> dict[str, object]:
        """The fields of a reply. Most calls repeat no line, and then there are none."""
        repeated = {
            f"{place[0][-40:]}:{place[1]}": (runs, self._frames[place])
            for place, runs in self._runs.items()
            if runs > 1
        }
        fields = {"runs": repeated, "uncounted": not self._is_whole}
        return {name: value for name, value in fields.items() if value}

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        file = frame.f_code.co_filename
        if file == SOURCE_NAME:
            return self._count
        if file.endswith(_IGNORED_ENDINGS) or (file.startswith(_SANDBOX) and file != _THIS_FILE):
            return None
        # What an ignored frame calls is ignored too, until it is the learner's again.
        return self._count if frame.f_back and frame.f_back.f_trace else None

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            place = frame.f_code.co_filename, frame.f_lineno
            runs = self._runs[place] = self._runs.get(place, 0) + 1
            if runs > 1 and (runs.bit_count() == 1 or runs == self._most):
                self._frames[place] = learner_stack(frame)[-8:]
                if runs == self._most:
                    settrace(None)
                    if self._stop:
                        raise TooManySteps
        return self._count


@functools.cache
def make_loops_visible() -> dict[str, object]:
    """For the rest of this process's life. Gives the builtins that the learner's code must use."""
    _make_array_iteration_visible()
    vars(itertools)["starmap"] = _with_visible_callback(itertools.starmap)
    for module in (np, sys.modules[np.vectorize.__init__.__module__]):
        vars(module)["frompyfunc"] = _frompyfunc
    vars(math).update(fsum=_with_visible_items(math.fsum), prod=_with_visible_items(math.prod))
    for name in ("accumulate", "groupby"):
        vars(itertools)[name] = _with_visible_items(getattr(itertools, name))
    vars(functools)["reduce"] = _reduce
    consumers = {each.__name__: _with_visible_items(each) for each in (sum, min, max, sorted)}
    return {**consumers, "map": _visible_map, "filter": _visible_filter}


def _visible(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*args)


def _with_visible_callback(iterator_type: Any) -> type:
    def new(cls: type, function: Callable[..., Any] | None, *args: Any, **kwargs: Any) -> Any:
        callback = _visible(bool if function is None else function)
        return iterator_type.__new__(cls, callback, *args, **kwargs)

    return type(iterator_type.__name__, (iterator_type,), {"__new__": new})


def _with_visible_items(consume: Any) -> Callable[..., Any]:
    def visibly(*args: Any, **kwargs: Any) -> Any:
        is_iterable = len(args) == 1 or (args and consume not in (min, max))
        if is_iterable and not isinstance(args[0], np.ndarray | range):
            return consume(map(_same, args[0]), *args[1:], **kwargs)
        return consume(*args, **kwargs)

    return visibly


def _same(item: object) -> object:
    return item


def _reduce(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return _functools_reduce(_visible(function), *args, **kwargs)


def _frompyfunc(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return _numpy_frompyfunc(_visible(function), *args, **kwargs)


def _iterate_visibly(array: np.ndarray) -> Iterator[Any]:
    return (item for item in _array_iter(array))


def _iter_slot_of(owner: type) -> int:
    get_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
    address: int = get_slot(("PyType_GetSlot", ctypes.pythonapi))(owner, _PY_TP_ITER)
    return address


def _make_array_iteration_visible() -> None:
    """Does what assigning to `np.ndarray.__iter__` would, were that type not closed to it."""
    _array_attributes["__iter__"] = _iterate_visibly
    _array_type[_ITER_INDEX] = _PYTHON_ITER
    _type_modified(ctypes.py_object(np.ndarray))


_PY_TP_ITER = 62
_numpy_frompyfunc: Any = np.frompyfunc
_functools_reduce: Any = functools.reduce
_array_iter = np.ndarray.__iter__
_array_attributes = gc.get_referents(vars(np.ndarray))[0]
_array_type = (ctypes.c_void_p * 40).from_address(id(np.ndarray))
_type_modified = ctypes.pythonapi.PyType_Modified
_PYTHON_ITER = _iter_slot_of(type("Iterable", (), {"__iter__": _iterate_visibly}))
_ITER_INDEX = list(_array_type).index(_iter_slot_of(np.ndarray))
_visible_map, _visible_filter = _with_visible_callback(map), _with_visible_callback(filter)
