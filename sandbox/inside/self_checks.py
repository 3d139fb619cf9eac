"""Finds the statements that only check or report, with those that only prepare for that.

They are what is left of a function once all that its answer needs has been followed back. A guess
is enough, since the loop rule excuses them only if the answer is the same without them.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

_Node = TypeVar("_Node", bound=ast.AST)

_REPORTS = r"p?print|display|debug|info|warn(ing)?|error|write|flush|assert\w+"
HINT = rf"assert|raise|\b({_REPORTS})\("
"""A source that does not match this has none."""
_CHANGES = r"append|extend|insert|update|add|fill|put|setdefault|__setitem__"
_MAY_BE_SKIPPED = (
    *(ast.Assert, ast.Raise, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Pass),
    *(ast.If, ast.For, ast.While, ast.With, ast.Try, ast.Break, ast.Continue),
)


def self_checks(tree: ast.Module) -> list[ast.stmt]:
    """Of every function."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    reporters = {each.name for each in functions if _Function(each, set()).only_reports}
    return [check for each in functions for check in _Function(each, reporters).checks()]


def is_inside(checks: Iterable[ast.stmt], lines: Collection[int]) -> bool:
    """Whether one of them has any of these lines."""
    return any(each.lineno <= line <= (each.end_lineno or 0) for each in checks for line in lines)


class _Function:
    def __init__(self, function: ast.FunctionDef, reporters: set[str]) -> None:
        """`reporters` are the learner's own helpers that do nothing but check or report."""
        self._function, self._reporters = function, reporters
        self._parent: dict[ast.stmt, ast.stmt] = {}
        self._nodes: dict[ast.stmt, list[ast.AST]] = defaultdict(list)
        waiting: list[tuple[ast.AST, ast.stmt]] = [(top, function) for top in function.body]
        while waiting:
            node, statement = waiting.pop()
            # An inner function or class is one statement here. Its own body has its turn later.
            is_inner = statement is not function and hasattr(statement, "decorator_list")
            if isinstance(node, ast.stmt) and not is_inner:
                self._parent[node], statement = statement, node
            self._nodes[statement].append(node)
            waiting += ((child, statement) for child in ast.iter_child_nodes(node))
        self._needed = self._follow_back()

    @property
    def only_reports(self) -> bool:
        return all(map(_is_idle, self._needed))

    def checks(self) -> Iterator[ast.stmt]:
        for statement, parent in self._parent.items():
            is_outermost = parent is self._function or parent in self._needed
            if is_outermost and not (statement in self._needed or isinstance(statement, ast.Raise)):
                yield statement

    def _follow_back(self) -> set[ast.stmt]:
        own, shared = self._own_objects(), self._shared_names()
        writers: dict[str, list[ast.stmt]] = defaultdict(list)
        jumps: dict[ast.stmt, list[ast.stmt]] = defaultdict(list)
        waiting = []
        for statement in self._parent:
            bound, changed = set(self._binds(statement)), set(self._changes(statement, own))
            for name in bound | changed:
                writers[name].append(statement)
            if isinstance(statement, ast.Break | ast.Continue):
                jumps[self._loop_around(statement)].append(statement)
            if bound & shared or changed - own or self._is_work(statement, own):
                waiting.append(statement)
        needed: set[ast.stmt] = set()
        while waiting:
            if (statement := waiting.pop()) in needed or statement is self._function:
                continue
            needed.add(statement)
            waiting += self._parent[statement], *jumps[statement]
            for node in self._nodes[statement]:
                if isinstance(node, ast.Name):
                    waiting += writers.pop(node.id, ())
        return needed

    def _is_work(self, statement: ast.stmt, own: set[str]) -> bool:
        """Whether it may do something besides setting or changing a variable."""
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in self._nodes[statement]):
            return True
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(owner, name))):
                return not (self._reports(name) or _root(owner) in own)
            case ast.Expr(ast.Call(ast.Name(name))):
                return not self._reports(name)
            case ast.Expr(ast.ListComp(ast.Call(ast.Attribute(attr=name) | ast.Name(name)))):
                return not self._reports(name)
        return isinstance(statement, ast.Expr) or not isinstance(statement, _MAY_BE_SKIPPED)

    def _reports(self, name: str) -> bool:
        return name in self._reporters or bool(re.fullmatch(_REPORTS, name))

    def _binds(self, statement: ast.stmt) -> Iterator[str]:
        """Not a loop's own variable, since loops that have nothing in common share those."""
        nodes = self._nodes[statement]
        loops = (node.target for node in nodes if isinstance(node, ast.For | ast.comprehension))
        counters = {node for target in loops for node in ast.walk(target)}
        for node in nodes:
            if isinstance(node, ast.Name) and type(node.ctx) is ast.Store and node not in counters:
                yield node.id

    def _changes(self, statement: ast.stmt, own: set[str]) -> Iterator[str]:
        """The variables whose objects it writes to."""
        for node in self._nodes[statement]:
            match node:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    yield _root(node)
                case ast.AugAssign(target) | ast.keyword("out", target):
                    yield _root(target)
                case ast.Expr(ast.Call(ast.Attribute(owner))) if _root(owner) in own:
                    yield _root(owner)
                case ast.Call(ast.Attribute(owner, method)) if re.fullmatch(_CHANGES, method):
                    yield from own & {_root(owner)}

    def _own_objects(self) -> set[str]:
        """Variables that hold what the function has made, which is no part of another's object."""
        made: set[str] = set()
        borrowed = {node.arg for node in _all(ast.arg, self._function.args)}
        for statement in self._parent:
            match statement:
                case ast.Assign(value=ast.Name() | ast.Subscript() | ast.Attribute()):
                    borrowed.update(self._binds(statement))
                case ast.For(target):
                    borrowed.update(name.id for name in _all(ast.Name, target))
                case _:
                    made.update(self._binds(statement))
        return made - borrowed - self._shared_names()

    def _shared_names(self) -> set[str]:
        declarations = (s for s in self._parent if isinstance(s, ast.Global | ast.Nonlocal))
        return {name for statement in declarations for name in statement.names}

    def _loop_around(self, statement: ast.stmt) -> ast.stmt:
        while statement in self._parent and not isinstance(statement, ast.For | ast.While):
            statement = self._parent[statement]
        return statement


def _all(kind: type[_Node], tree: ast.AST) -> Iterator[_Node]:
    return (node for node in ast.walk(tree) if isinstance(node, kind))


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_idle(statement: ast.stmt) -> bool:
    """A docstring or an import, say."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Return(None):
            return True
    return False
