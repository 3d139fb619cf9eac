"""Standard kinds of value that cross as records: a kind's name and its plain parts.

The parts may be forged, so each `unpack` builds only what is cheap, or raises.
"""

import dataclasses
import datetime
from collections import abc, deque
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import islice
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

MAX_ITEMS = 200_000
# Keys chosen to collide make a dict or a set quadratic to build.
MAX_KEYS = 10_000
# Reducing a fraction is quadratic in its length.
_MAX_FRACTION_BITS = 2**16


class Yielded(tuple[Any, ...]):
    """All that an iterator gave."""


class Fields(SimpleNamespace):
    """The fields of a dataclass or the like, without its class."""

    __slots__ = ("_type_name",)

    def __init__(self, type_name: str, names: abc.Iterable[str], *values: object) -> None:
        self._type_name = type_name[:60] + ""
        super().__init__(**dict(zip(names, values, strict=True)))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(vars(self).items()))


class Kind(NamedTuple):
    name: str
    pack: Callable[[Any], abc.Iterable[Any]]
    unpack: Callable[..., Any]


def _members(kind: Callable[[Any], Any]) -> Callable[..., Any]:
    def unpack(*members: object) -> Any:
        if len(members) > MAX_KEYS:
            raise ValueError
        return kind(members)

    return unpack


def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(int.bit_length(numerator), int.bit_length(denominator)) > _MAX_FRACTION_BITS:
        raise ValueError
    return Fraction(numerator, denominator)


def _masked(data: np.ndarray, mask: np.ndarray) -> Any:
    if type(data) is not np.ndarray or data.shape != mask.shape or mask.dtype.kind != "b":
        raise ValueError
    return np.ma.MaskedArray(data, mask)


def _object_array(shape: tuple[int, ...], *items: object) -> np.ndarray:
    if not items and max(shape) > MAX_ITEMS:
        raise ValueError
    return np.fromiter(items, object, len(items)).reshape(shape)


def _in_iso(kind: Any) -> Kind:
    return Kind(kind.__name__, lambda moment: [moment.isoformat()], kind.fromisoformat)


KINDS: dict[type, Kind] = {
    set: Kind("set", iter, _members(set)),
    frozenset: Kind("frozenset", iter, _members(frozenset)),
    deque: Kind("deque", lambda d: (d.maxlen, *d), lambda most, *items: deque(items, most)),
    range: Kind("range", lambda r: (r.start, r.stop, r.step), range),
    slice: Kind("slice", lambda s: (s.start, s.stop, s.step), slice),
    bytearray: Kind("bytearray", lambda b: [bytes(b)], lambda b: bytearray(b + b"")),
    Fraction: Kind("Fraction", Fraction.as_integer_ratio, _fraction),
    Decimal: Kind("Decimal", lambda d: [str(d)], lambda text: Decimal(text + "")),
    datetime.date: _in_iso(datetime.date),
    datetime.time: _in_iso(datetime.time),
    datetime.datetime: _in_iso(datetime.datetime),
    datetime.timedelta: Kind(
        "timedelta", lambda t: (t.days, t.seconds, t.microseconds), datetime.timedelta
    ),
    Yielded: Kind("iterator", iter, lambda *items: Yielded(items)),
    Fields: Kind("fields", lambda f: (f._type_name, tuple(vars(f)), *vars(f).values()), Fields),
    np.ma.MaskedArray: Kind(
        "masked array", lambda a: (np.asarray(a), np.ma.getmaskarray(a)), _masked
    ),
}
OBJECT_ARRAY = Kind("object array", lambda a: (a.shape, *a.flat), _object_array)
BY_NAME = {kind.name: kind for kind in (*KINDS.values(), OBJECT_ARRAY)}


def contents(value: Any) -> object:
    """What a stateful or home-made object holds, as data. None if only its own code can tell."""
    name = type(value).__name__
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.compare]
        return Fields(name, names, *(getattr(value, own) for own in names)) if names else None
    if isinstance(value, SimpleNamespace):
        return Fields(name, vars(value), *vars(value).values())
    if isinstance(value, Enum):
        return Fields(name, ["name"], value.name)
    if isinstance(value, np.ndarray | np.void) and (names := list(value.dtype.names or ())):
        return Fields("structured array", names, *(value[own] for own in names))
    if isinstance(value, abc.Mapping):
        return dict(value)
    # One item past the limit, so that an endless iterator is refused and not cut short.
    for kinds, make in (
        (abc.Iterator | abc.ValuesView | abc.ItemsView, Yielded),
        (abc.Set, set),
        (abc.Sequence, list),
    ):
        if isinstance(value, kinds):
            return make(islice(value, MAX_ITEMS + 1))
    return None
