"""What differs between two values: first type, then shape, then the entries."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sandbox.inside.wire import Handle

_NUMBERS = (int, float, complex, np.number, np.bool_)


class Tolerance(NamedTuple):
    relative: float
    absolute: float


@dataclass(frozen=True)
class Difference:
    code: str | None
    """A message in messages.toml."""
    params: dict[str, str] = field(default_factory=dict)
    details: "Callable[[], Difference] | None" = None
    """Few differences are ever shown, so the slow part of describing one waits here."""

    @property
    def is_in_finite_values(self) -> bool:
        return self.code in (None, "value", "entry")

    def in_detail(self) -> "Difference":
        details = self.details() if self.details else self
        return Difference(details.code, {**self.params, **details.params})


def difference(actual: Any, expected: Any, tolerance: Tolerance | None) -> Difference | None:
    """With no tolerance, any value will do so long as it has the right form."""
    if isinstance(expected, (np.ndarray, *_NUMBERS)):
        return _numbers(actual, expected, tolerance)
    if isinstance(expected, Handle):
        return None if isinstance(actual, Handle) else _wrong_type(actual, expected)
    if isinstance(expected, list | tuple):
        if not isinstance(actual, list | tuple) or isinstance(actual, Handle):
            return _wrong_type(actual, expected)
        if len(actual) != len(expected):
            return _differs("length", actual=len(actual), expected=len(expected))
        return _parts(actual, expected, range(len(expected)), tolerance)
    if type(actual) is not type(expected):
        return _wrong_type(actual, expected)
    if isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return _differs("keys", expected=", ".join(map(repr, expected)))
        return _parts(actual, expected, expected, tolerance)
    if tolerance and actual != expected:
        return _differs("value", actual=repr(actual)[:80], expected=repr(expected)[:80])
    return None


def wrong_cells(actual: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    if expected.dtype.kind not in "fc":
        return np.asarray(actual != expected)
    if not np.isfinite(expected).all():
        return np.asarray(~np.isclose(actual, expected, *tolerance, equal_nan=True))
    # The same test in a fifth of the time.
    allowed = tolerance.absolute + tolerance.relative * abs(expected)
    return np.asarray(~(abs(actual - expected) <= allowed))


def comparable(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Any kind of number may stand for any other, but never for text."""
    kinds = actual.dtype.kind, expected.dtype.kind
    return "O" not in kinds and (kinds[0] == "U") == (kinds[1] == "U")


def type_name(value: object) -> str:
    if isinstance(value, Handle):
        return value.type_name[:60]
    if isinstance(value, np.ndarray):
        return "np.ndarray"
    if isinstance(value, np.generic):
        return type(value.item()).__name__
    return "None" if value is None else type(value).__name__


def number_text(value: Any, digits: int = 6) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float | np.floating):
        text = f"{float(value):.{digits}g}"
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    if isinstance(value, int) and value.bit_length() > 256:
        return "…"
    return repr(value)[:40]


def _differs(code: str, **params: object) -> Difference:
    return Difference(code, {name: str(value) for name, value in params.items()})


def _wrong_type(actual: object, expected: object) -> Difference:
    if isinstance(actual, list) and isinstance(expected, np.ndarray):
        return _differs("list")
    return _differs("type", actual=type_name(actual), expected=type_name(expected))


def _parts(actual: Any, expected: Any, keys: Any, tolerance: Tolerance | None) -> Difference | None:
    for key in keys:
        if found := difference(actual[key], expected[key], tolerance):
            part = f"[{key!r}]{found.params.get('part', '')}"
            return replace(found, params={**found.params, "part": part})
    return None


def _numbers(value: Any, reference: Any, tolerance: Tolerance | None) -> Difference | None:
    expected = np.asarray(reference)
    if not isinstance(value, np.ndarray) and (expected.ndim or not isinstance(value, _NUMBERS)):
        return _wrong_type(value, reference)
    actual = np.asarray(value)
    if not comparable(actual, expected):
        return _differs("type", actual=actual.dtype, expected=expected.dtype)
    if actual.shape != expected.shape:
        code = "transposed" if actual.shape == expected.shape[::-1] else "shape"
        return _differs(code, actual=actual.shape, expected=expected.shape)
    if tolerance is None:
        return _unusable(actual, expected)
    if actual.dtype == expected.dtype and actual.tobytes() == expected.tobytes():
        return None
    wrong = wrong_cells(actual, expected, tolerance)
    if not wrong.any():
        return None
    finite = actual.dtype.kind not in "fc" or np.isfinite(actual[wrong]).all()
    details = partial(_entries, actual, expected, wrong)
    return Difference("entry" if finite else "not-finite", details=details)


def _unusable(actual: np.ndarray, expected: np.ndarray) -> Difference | None:
    """Entries that a check could not compute with."""
    if actual.dtype.kind == "c" != expected.dtype.kind:
        return _differs("type", actual=actual.dtype, expected=expected.dtype)
    if actual.dtype.kind != "f":
        return None
    if np.isnan(actual).any() and not np.isnan(expected).any():
        return _differs("has-nan")
    if expected.dtype.kind in "iub" and (actual % 1 != 0).any():
        return _differs("not-whole")
    return None


def _entries(actual: np.ndarray, expected: np.ndarray, wrong: np.ndarray) -> Difference:
    def at(code: str, flat_index: Any, **params: object) -> Difference:
        index = np.unravel_index(flat_index, actual.shape)
        digits = 6 if number_text(actual[index]) != number_text(expected[index]) else 12
        return _differs(
            code if actual.ndim or params else "value",
            index=list(map(int, index)),
            actual=number_text(actual[index], digits),
            expected=number_text(expected[index], digits),
            **params,
        )

    if actual.dtype.kind == "U":
        return at("entry", wrong.argmax())
    if (broken := wrong & ~np.isfinite(actual)).any():
        return at("not-finite", broken.argmax())
    worst = np.where(wrong, abs(actual.astype(complex) - expected), -1).argmax()
    if expected.dtype.kind == actual.dtype.kind == "f":
        if actual.itemsize < 8 and np.allclose(actual, expected, 1e-2, 1e-4):
            return at("precision", worst, dtype=actual.dtype)
        rounded = np.array([expected.round(decimals) for decimals in range(1, 11)])
        matches = (abs(rounded - actual) < 1e-14).reshape(10, -1).all(axis=1)
        if matches.any() and (actual % 1).any():
            return at("rounded", worst, decimals=matches.argmax() + 1)
    return at("entry", worst)
