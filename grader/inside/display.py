"""Cases as the report shows them: the shapes of `grader.verdict`, as plain data."""

import json
import re
from typing import Any

import numpy as np

from grader.inside.difference import Difference, comparable, number_text, wrong_cells
from grader.inside.session import Case, Session
from sandbox.inside.wire import Handle

GRID_ROWS, GRID_COLUMNS = 12, 8
MOST_ITEMS = 100
_EXACT_DIGITS = 15
# Terminals obey control characters, and databases refuse NUL and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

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
    names = session.reference.parameters(case.function.owner_ids[1], case.function.name)
    names += [f"args[{index}]" for index in range(len(names), len(case.args))]
    arguments = [*zip(names, case.args, strict=False), *case.kwargs.items()]
    return {
        "call": _script(case),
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


def _script(case: Case) -> str:
    """The call, after the calls that made its object and any others used since."""
    steps = [*case.earlier, case]
    first = case.key[1]
    for step in reversed(steps):
        if step.key[1] >= first and step.function.owner:
            first = min(first, step.function.owner._made_by.key[1])
    names: dict[tuple[str, int], str] = {}
    lines = []
    for step in (step for step in steps if step.key[1] >= first):
        name, owner = step.function.name, step.function.owner
        if owner:
            name = f"{names.get(owner._made_by.key, 'obj')}.{name}".removesuffix(".__call__")
        arguments = [
            *map(source_text, step.args),
            *(f"{key}={source_text(given)}" for key, given in step.kwargs.items()),
        ]
        line = f"{name}({', '.join(arguments)})"
        made = step.reply.value
        if step is not case and isinstance(made, Handle) and made.id != step.function.owner_ids[0]:
            names[step.key] = f"obj{len(names) + 1 if names else ''}"
            line = f"{names[step.key]} = {line}"
        lines.append(line)
    return "\n".join(lines if len(lines) <= 12 else [lines[0], "…", *lines[-10:]])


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
