"""What differs between two values, at any depth: first type, then size, then the parts."""

from collections import deque
from collections.abc import Iterable, Set
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from grader.inside.difference import (
    Difference,
    Tolerance,
    differs,
    short_text,
    type_name,
    unequal,
    wrong_type,
)
from grader.inside.numeric import SCALARS, numeric_difference
from sandbox.inside.records import Fields
from sandbox.inside.wire import Handle

_STANDS_FOR: dict[type, type] = {tuple: list, frozenset: set, bytearray: bytes}
# Matching the members of two sets by tolerance is quadratic.
_MOST_PAIRS = 50_000


def difference(actual: Any, expected: Any, tolerance: Tolerance | None) -> Difference | None:
    """With no tolerance, any value will do so long as it has the right form.

    Both are values that have crossed the wire.
    """
    if isinstance(expected, Handle):
        if tolerance:
            return differs("incomparable", expected=type_name(expected))
        return None if isinstance(actual, Handle) else wrong_type(actual, expected)
    if isinstance(expected, np.ma.MaskedArray) and isinstance(actual, np.ndarray):
        return _masked(actual, expected, tolerance)
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "O":
        return _object_arrays(actual, expected, tolerance)
    if isinstance(expected, (np.ndarray, *SCALARS)):
        return numeric_difference(actual, expected, tolerance)
    if _family(actual) is not _family(expected):
        return wrong_type(actual, expected)
    if isinstance(expected, Fields):
        return _mappings(vars(actual), vars(expected), tolerance, ".{}")
    if isinstance(expected, dict):
        return _mappings(actual, expected, tolerance, "[{!r}]")
    if isinstance(expected, list | tuple | deque):
        if len(actual) != len(expected):
            return differs("length", actual=len(actual), expected=len(expected))
        return _parts(enumerate(zip(actual, expected, strict=True)), tolerance, "[{!r}]")
    if not tolerance:
        return None
    if isinstance(expected, set | frozenset):
        return _sets(actual, expected, tolerance)
    if isinstance(expected, slice):
        bounds = attrgetter("start", "stop", "step")
        return difference(bounds(actual), bounds(expected), tolerance)
    return None if actual == expected else unequal(actual, expected)


def _family(value: object) -> type:
    """A list may stand for a tuple, and a frozen set for a set."""
    return _STANDS_FOR.get(type(value), type(value))


def _parts(
    pairs: Iterable[tuple[Any, tuple[Any, Any]]], tolerance: Tolerance | None, spelling: str
) -> Difference | None:
    for key, (actual, expected) in pairs:
        if found := difference(actual, expected, tolerance):
            part = spelling.format(key) + found.params.get("part", "")
            return replace(found, params={**found.params, "part": part})
    return None


def _mappings(
    actual: dict[Any, Any], expected: dict[Any, Any], tolerance: Tolerance | None, spelling: str
) -> Difference | None:
    if found := tolerance and _incomparable(expected, tolerance):
        return found
    if actual.keys() != expected.keys():
        code = "fields" if spelling.startswith(".") else "keys"
        return differs(code, expected=", ".join(map(short_text, expected)))
    return _parts(((key, (actual[key], expected[key])) for key in expected), tolerance, spelling)


def _incomparable(keys: Iterable[Any], tolerance: Tolerance) -> Difference | None:
    """Handles are equal when their numbers are, which says nothing of their objects."""
    nested = (key for key in keys if isinstance(key, tuple | frozenset | Fields))
    return next(filter(None, (difference(key, key, tolerance) for key in nested)), None)


def _sets(actual: Set[Any], expected: Set[Any], tolerance: Tolerance) -> Difference | None:
    if found := _incomparable(expected, tolerance):
        return found
    extra, missing = list(actual - expected), sorted(expected - actual, key=short_text)
    # Members that hold floats may differ by rounding. Each is matched once.
    for member in missing:
        near = (i for i, other in enumerate(extra) if not difference(other, member, tolerance))
        index = next(near, None) if len(missing) * len(extra) <= _MOST_PAIRS else None
        if index is None:
            return differs("member-missing", expected=short_text(member))
        del extra[index]
    return differs("member-extra", actual=min(map(short_text, extra))) if extra else None


def _masked(actual: Any, expected: Any, tolerance: Tolerance | None) -> Difference | None:
    masks = np.ma.getmaskarray(actual), np.ma.getmaskarray(expected)
    if found := difference(*masks, tolerance):
        return replace(found, params={**found.params, "part": ".mask"})
    return difference(np.asarray(actual)[~masks[1]], np.asarray(expected)[~masks[1]], tolerance)


def _object_arrays(actual: Any, expected: Any, tolerance: Tolerance | None) -> Difference | None:
    if not isinstance(actual, np.ndarray):
        return wrong_type(actual, expected)
    if actual.shape != expected.shape:
        return differs("shape", actual=actual.shape, expected=expected.shape)
    return difference(actual.tolist(), expected.tolist(), tolerance)
