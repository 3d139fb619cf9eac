"""Finds the line of a mistake that behaviour has already proved.

A wrong solution usually differs from the reference in one call, such as `max()` for
`max(axis=1, keepdims=True)`. If one line of the submission makes such a call, that is the line.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress

Mark = tuple[str, tuple[str, ...]]
_SYNONYMS = {"amax": "max", "amin": "min"}


def marks(reference: str, wrong: str) -> frozenset[Mark]:
    """The calls that only the wrong solution makes, by name and constant arguments."""
    return frozenset({mark for mark, _ in _calls(wrong)} - {mark for mark, _ in _calls(reference)})


def marked_line(source: str, wanted: frozenset[Mark]) -> int | None:
    if not wanted:
        return None
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        lines: dict[Mark, set[int]] = {}
        for mark, line in _calls(source):
            if mark in wanted:
                lines.setdefault(mark, set()).add(line)
        return min((min(found) for found in lines.values() if len(found) == 1), default=None)
    return None


def _calls(source: str) -> Iterator[tuple[Mark, int]]:
    # Calls outside any definition are the learner's own experiments.
    definitions = (ast.FunctionDef, ast.ClassDef)
    for top in ast.parse(source).body:
        for node in ast.walk(top) if isinstance(top, definitions) else ():
            if isinstance(node, ast.Call):
                name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                arguments = (*node.args, *(keyword.value for keyword in node.keywords))
                constants = sorted(filter(None, map(_constant, arguments)))
                yield (_SYNONYMS.get(name, name), tuple(constants)), node.lineno


def _constant(node: ast.expr) -> str | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        return f"-{node.operand.value!r}"
    if isinstance(node, ast.Constant) and node.value is not None and node.value is not False:
        return repr(node.value)
    return None
