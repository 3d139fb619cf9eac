"""Finds the statements of a function that only check or report, and that its answer does not need.

A guess is enough, since the loop rule excuses them only if the answer is the same without them.
"""

import ast
import re

_REPORTS = r"p?print|display|debug|info|warn(ing)?|error|write|assert_\w+"
HINT = rf"assert|raise|\b({_REPORTS})\("
"""A source that does not match this has none."""
_CHANGES = r"append|extend|insert|update|add|fill|put|setdefault|__setitem__"
# Each round finds the statements that feed those of the round before.
_MOST_ROUNDS = 4


def self_checks(function: ast.FunctionDef) -> list[ast.stmt]:
    nodes = list(ast.walk(function))
    statements = [node for node in nodes[1:] if isinstance(node, ast.stmt)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    read = [name for name in names if isinstance(name.ctx, ast.Load)]
    shared = {
        n for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for n in node.names
    }
    local = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    at_work = {each for each in statements if _fills(each, local, read)}
    for_checks: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        found = [
            each for each in statements if each not in at_work and _only_checks(each, for_checks)
        ]
        inside = {node for each in found for node in ast.walk(each)}
        needed = shared | {name.id for name in read if name not in inside}
        if for_checks == (for_checks := {name.id for name in read} - needed):
            break
    return [each for each in found if not isinstance(each, ast.Raise)]


def _fills(statement: ast.stmt, local: set[str], read: list[ast.Name]) -> bool:
    """Whether it asserts or prints a call that fills a variable which other statements read."""
    nodes = set(ast.walk(statement))
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), method)) if re.fullmatch(_CHANGES, method):
                if name in local and any(n.id == name and n not in nodes for n in read):
                    return True
    return False


def _only_checks(node: ast.stmt, for_checks: set[str]) -> bool:
    """`for_checks` has the variables that nothing else reads."""
    match node:
        case ast.Assert() | ast.Raise():
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name))):
            return bool(re.fullmatch(_REPORTS, name))
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name in for_checks
        case ast.If(body=body, orelse=orelse) | ast.For(body=body, orelse=orelse):
            return all(_only_checks(each, for_checks) for each in (*body, *orelse))
    return False
