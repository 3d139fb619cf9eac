"""Cases as the report shows them: the shapes of `grader.verdict`, as plain data."""

import json
import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.inside.cases import Case
from grader.inside.difference import Difference, number_text, short_text, type_name
from grader.inside.numeric import comparable, wrong_cells
from grader.inside.session import Session
from sandbox.inside.objects import has_handle
from sandbox.inside.records import Fields, Yielded
from sandbox.inside.wire import Handle

GRID_ROWS, GRID_COLUMNS = 12, 8
MOST_ITEMS = 100
_EXACT_DIGITS = 15
# Terminals obey control characters, and databases refuse NUL and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SPELLINGS = {
    "__setattr__": "{target}.{name} = {1}",
    "__delattr__": "del {target}.{name}",
    "__getitem__": "{target}[{0}]",
    "__setitem__": "{target}[{0}] = {1}",
    "__delitem__": "del {target}[{0}]",
}

Json = dict[str, Any]


def to_json(result: object) -> bytes:
    return json.dumps(_printable(result), ensure_ascii=False, allow_nan=False).encode()


def message(difference: Difference, text: dict[str, str] | None = None) -> Json:
    detailed = difference.in_detail()
    return {"code": detailed.code, "params": detailed.params, "text": text or {}}


def evidence(session: Session, case: Case) -> Json:
    """What went wrong in a failed case."""
    failure, reply = case.failure, case.reply
    assert failure
    shown = call(session, case)
    shown["difference"] = {**message(failure.difference, failure.text), "what": failure.what}
    shown["line"] = reply.error.line if reply.error else reply.line
    if failure.values is None:
        shown["actual"] = value(reply.value)
        return shown
    actual, expected = failure.values
    if expected is not None or not reply.error:
        shown["expected"] = value(expected)
    if not reply.error:
        shown["actual"] = value(actual, expected, session)
    return shown


def call(session: Session, case: Case) -> Json:
    names = session.reference.parameters(case.owner_ids[1], case.name)
    names += [f"args[{index}]" for index in range(len(names), len(case.args))]
    arguments = [*zip(names, case.args, strict=False), *case.kwargs.items()]
    return {
        "call": script(case.steps),
        "arguments": [{"name": name, "value": value(given)} for name, given in arguments],
    }


def value(shown: Any, expected: Any = None, session: Session | None = None) -> Json:
    """Given `expected` and a session, marks the cells that differ from it."""
    result: Json = {"text": source_text(shown, digits=6)}
    if isinstance(shown, np.ndarray):
        result["shape"] = shown.shape
        if shown.ndim in (1, 2):
            result["rows"] = [list(map(number_text, row)) for row in _corner(shown).tolist()]
            alike = isinstance(expected, np.ndarray) and expected.shape == shown.shape
            if session and alike and comparable(shown, expected):
                wrong = wrong_cells(_corner(shown), _corner(expected), session.tolerance)
                result["differs"] = np.argwhere(wrong).tolist()
    elif (
        type(shown) in (tuple, list)
        and len(shown) <= 4
        and any(type(i) is np.ndarray for i in shown)
    ):
        paired = type(expected) in (tuple, list) and len(expected) == len(shown)
        result["items"] = [
            value(item, other, session)
            if type(item) is np.ndarray
            else {"text": source_text(item, 6)}
            for item, other in zip(shown, expected if paired else [None] * 4, strict=False)
        ]
    return result


def source_text(shown: Any, digits: int = _EXACT_DIGITS) -> str:
    """Python for the value, with … in place of all but its first MOST_ITEMS items."""
    budget = iter(range(MOST_ITEMS))

    def each(items: Any, write: Any) -> str:
        parts: list[str] = []
        for item in items:
            if next(budget, None) is None:
                return ", ".join([*parts, "…"])
            parts.append(write(item))
        return ", ".join(parts)

    def bare(item: Any) -> str:
        return f"[{each(item, bare)}]" if np.ndim(item) else number_text(item, digits)

    def write(item: Any) -> str:
        if isinstance(item, Handle):
            return f"<{item.type_name[:60]}>"
        if isinstance(item, np.ma.MaskedArray):
            return f"np.ma.array({write(item.data)}, mask={write(item.mask)})"
        if isinstance(item, np.ndarray) and item.dtype.kind == "O":
            return f"np.array({write(item.tolist())}, dtype=object)"
        if isinstance(item, Fields):
            fields = each(vars(item).items(), lambda field: f"{field[0][:60]}={write(field[1])}")
            return f"{type_name(item)}({fields})"
        if isinstance(item, Yielded | deque):
            return f"{'deque' if isinstance(item, deque) else 'iter'}([{each(item, write)}])"
        if isinstance(item, set | frozenset):
            return f"{{{each(sorted(item, key=short_text), write)}}}" if item else "set()"
        if isinstance(item, np.ndarray):
            return f"np.array({bare(item if item.ndim else item[()])})"
        if isinstance(item, list):
            return f"[{each(item, write)}]"
        if isinstance(item, tuple):
            return f"({each(item, write)}{',' * (len(item) == 1)})"
        if isinstance(item, dict):
            return f"{{{each(item, lambda key: f'{write(key)}: {write(item[key])}')}}}"
        if isinstance(item, str | bytes):
            return repr(item[:200])
        return number_text(item, digits)

    return write(shown)


def script(steps: Sequence[Case]) -> str:
    """The last call, after those that made its object and any others made since."""
    case = steps[-1]
    first = case.key[1] if case.owner and not has_handle((case.args, case.kwargs)) else 0
    for step in reversed(steps):
        if step.key[1] >= first and step.owner:
            first = min(first, step.owner.made_by.key[1])
    names: dict[int, str] = {}

    def written(given: object) -> str:
        return (names.get(given.id) if type(given) is Handle else None) or source_text(given)

    lines = []
    for step in (step for step in steps if step.key[1] >= first):
        target = ""
        if owner := step.owner:
            maker = owner.made_by.reply.value
            target = names.get(maker.id if type(maker) is Handle else 0, "obj") + owner.path
        line = _statement(target, step, written)
        made = step.reply.value
        if step is not case and type(made) is Handle and made.id not in names:
            names[made.id] = f"obj{len(names) + 1 if names else ''}"
            line = f"{names[made.id]} = {line}"
        lines.append(line)
    return "\n".join(lines if len(lines) <= 12 else [lines[0], "…", *lines[-10:]])


def _statement(target: str, step: Case, written: Callable[[object], str]) -> str:
    arguments = [
        *map(written, step.args),
        *(f"{key}={written(given)}" for key, given in step.kwargs.items()),
    ]
    if target and step.name in _SPELLINGS:
        return _SPELLINGS[step.name].format(*arguments, target=target, name=step.args[0])
    name = f"{target}.{step.name}".removeprefix(".").removesuffix(".__call__")
    return f"{name}({', '.join(arguments)})"


def _corner(array: np.ndarray) -> np.ndarray:
    if array.ndim == 1:
        return array[None, :GRID_ROWS]
    return array[:GRID_ROWS, :GRID_COLUMNS]


def _printable(item: Any) -> Any:
    if isinstance(item, str):
        return item if item.isprintable() else _UNPRINTABLE.sub("\ufffd", item)
    if isinstance(item, dict):
        return {key: _printable(part) for key, part in item.items()}
    if isinstance(item, list | tuple):
        return [_printable(part) for part in item]
    return item
