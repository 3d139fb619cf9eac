"""Finds the statements that only check or report, with those that only prepare for that.

They are what is left of a function once all that its answer needs has been followed back. A guess
is enough, since the loop rule excuses them only if the answer is the same without them.
"""

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

_Node = TypeVar("_Node", bound=ast.AST)
_Place = tuple[int, int]

_REPORTS = r"p?print|display|debug|info|warn(ing)?|error|write|flush|assert\w+"
HINT = rf"assert|raise|print|stdout|stderr|\b({_REPORTS})\("
"""A source that does not match this has none."""
_METHODS_THAT_CHANGE = r"append|extend|insert|update|add|fill|put|setdefault|__setitem__"
# Of the libraries' functions, only these are called for what they do to an argument or a setting.
_FUNCTIONS_THAT_CHANGE = (
    r"put\w*|copyto|fill_diagonal|place|at|shuffle|seed|set\w+|\w*filter\w*|heap\w+|next|exec"
)
_MAY_BE_SKIPPED = (
    *(ast.Assert, ast.Raise, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Pass),
    *(ast.If, ast.For, ast.While, ast.With, ast.Try, ast.Break, ast.Continue),
)
# An inner function is read again with each one around it.
_DEEPEST_FUNCTION = 3
_WITHOUT_EFFECT = ast.Return | ast.Import | ast.ImportFrom
_RUN_LATER = ast.FunctionDef | ast.Lambda


class _Helpers(NamedTuple):
    modules: set[str]
    """The names that imports define."""
    with_effects: set[str]
    """The learner's functions that may do more than report and return."""
    without_effects: set[str]


def self_checks(tree: ast.Module) -> list[ast.stmt]:
    """Of every function."""
    functions = list(map(_Function, _functions(tree)))
    modules = {each.asname or each.name.partition(".")[0] for each in _all(ast.alias, tree)}
    unread = _Helpers(modules, {each.name for each in functions}, set())
    busy = {each.name for each in functions if each.has_effects(unread)}
    helpers = _Helpers(modules, busy, unread.with_effects - busy)
    return [check for each in functions for check in each.checks(helpers)]


def _functions(tree: ast.Module) -> Iterator[ast.FunctionDef]:
    waiting: list[tuple[ast.AST, int]] = [(tree, 0)]
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, ast.FunctionDef):
            depth += 1
            yield node
        if depth < _DEEPEST_FUNCTION and not isinstance(node, ast.expr):
            waiting += ((child, depth) for child in ast.iter_child_nodes(node))


def is_inside(checks: Iterable[ast.stmt], lines: Collection[int]) -> bool:
    """Whether one of them has any of these lines."""
    return any(each.lineno <= line <= (each.end_lineno or 0) for each in checks for line in lines)


class _Function:
    def __init__(self, function: ast.FunctionDef) -> None:
        self.name, self._function = function.name, function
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
        self._bound = {each: set(self._binds(each)) for each in self._parent}
        self._own, self._shared = self._own_objects(), self._shared_names()
        self._changed = {each: set(self._changes(each)) for each in self._parent}

    def has_effects(self, helpers: _Helpers) -> bool:
        work = (each for each in self._parent if self._is_work(each, helpers))
        return not all(isinstance(each, _WITHOUT_EFFECT) or _is_text(each) for each in work)

    def checks(self, helpers: _Helpers) -> Iterator[ast.stmt]:
        needed = self._follow_back([each for each in self._parent if self._is_work(each, helpers)])
        for statement, parent in self._parent.items():
            is_outermost = parent is self._function or parent in needed
            if is_outermost and not (statement in needed or isinstance(statement, ast.Raise)):
                yield statement

    def _follow_back(self, waiting: list[ast.stmt]) -> set[ast.stmt]:
        binders: dict[str, list[ast.stmt]] = defaultdict(list)
        changers: dict[str, list[ast.stmt]] = defaultdict(list)
        jumps: dict[ast.stmt, list[ast.stmt]] = defaultdict(list)
        # The latest of these before a statement hides whatever the name held until then.
        resets: dict[str, list[_Place]] = defaultdict(list)
        for statement in sorted(self._parent, key=_start):
            for name in self._bound[statement]:
                binders[name].append(statement)
                if type(statement) is ast.Assign and self._parent[statement] is self._function:
                    resets[name].append(_start(statement))
            for name in self._changed[statement]:
                changers[name].append(statement)
            if isinstance(statement, ast.Break | ast.Continue):
                jumps[self._loop_around(statement)].append(statement)
        needed: set[ast.stmt] = set()
        while waiting:
            if (statement := waiting.pop()) in needed or statement is self._function:
                continue
            needed.add(statement)
            waiting += self._parent[statement], *jumps[statement]
            first, last = self._span_of(statement)
            for name in self._reads(statement):
                earlier = resets[name]
                count = bisect_left(earlier, first)
                start = bisect_left(binders[name], earlier[count - 1], key=_start) if count else 0
                end = bisect_left(binders[name], last, key=_start)
                waiting += *binders[name][start:end], *changers.pop(name, ())
                del binders[name][start:end]
        return needed

    def _span_of(self, statement: ast.stmt) -> tuple[_Place, _Place]:
        """Where it may run: anywhere in the outermost statement that holds it, which may loop."""
        can_wait = any(isinstance(node, _RUN_LATER) for node in self._nodes[statement])
        while self._parent[statement] is not self._function:
            statement = self._parent[statement]
        end = (self._function if can_wait else statement).end_lineno or 0
        return _start(statement), (end + 1, 0)

    def _is_work(self, statement: ast.stmt, helpers: _Helpers) -> bool:
        """Whether it may do something besides setting or changing the function's own variables."""
        nodes = self._nodes[statement]
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
            return True
        if self._shared & self._bound[statement] or self._changed[statement] - self._own:
            return True
        match statement:
            case ast.Expr(ast.Call(callee) | ast.ListComp(ast.Call(callee))):
                return self._may_change_things(callee, helpers)
        return isinstance(statement, ast.Expr) or not isinstance(statement, _MAY_BE_SKIPPED)

    def _may_change_things(self, callee: ast.expr, helpers: _Helpers) -> bool:
        name = callee.attr if isinstance(callee, ast.Attribute) else _root(callee)
        if re.fullmatch(_REPORTS, name) or name in helpers.without_effects:
            return False
        if isinstance(callee, ast.Attribute) and _root(callee) not in helpers.modules:
            return _root(callee) not in self._own
        return name in helpers.with_effects or bool(re.fullmatch(_FUNCTIONS_THAT_CHANGE, name))

    def _reads(self, statement: ast.stmt) -> set[str]:
        names = [node for node in self._nodes[statement] if isinstance(node, ast.Name)]
        return {
            n.id for n in names if type(statement) is ast.AugAssign or type(n.ctx) is not ast.Store
        }

    def _binds(self, statement: ast.stmt) -> Iterator[str]:
        """Not a loop's own variable, since loops that have nothing in common share those."""
        nodes = self._nodes[statement]
        loops = (node.target for node in nodes if isinstance(node, ast.For | ast.comprehension))
        counters = {node for target in loops for node in ast.walk(target)}
        for node in nodes:
            if isinstance(node, ast.Name) and type(node.ctx) is ast.Store and node not in counters:
                yield node.id

    def _changes(self, statement: ast.stmt) -> Iterator[str]:
        """The variables whose objects it writes to."""
        for node in self._nodes[statement]:
            match node:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    yield _root(node)
                case ast.AugAssign(ast.Name(name)) if name in self._own:
                    pass  # It binds the name, and no other variable is likely to hold that object.
                case ast.AugAssign(target) | ast.keyword("out", target):
                    yield _root(target)
                case ast.Expr(ast.Call(ast.Attribute(owner))) if _root(owner) in self._own:
                    yield _root(owner)
                case ast.Call(ast.Attribute(owner, method)) if re.fullmatch(
                    _METHODS_THAT_CHANGE, method
                ):
                    yield from self._own & {_root(owner)}

    def _own_objects(self) -> set[str]:
        """Variables that hold what the function has made, which is no part of another's object."""
        made: set[str] = set()
        borrowed = {node.arg for node in _all(ast.arg, self._function.args)}
        for statement in self._parent:
            match statement:
                case ast.Assign(value=ast.Name() | ast.Subscript() | ast.Attribute()):
                    borrowed.update(self._bound[statement])
                case ast.For(target):
                    borrowed.update(name.id for name in _all(ast.Name, target))
                case _:
                    made.update(self._bound[statement])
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


def _start(statement: ast.stmt) -> _Place:
    return statement.lineno, statement.col_offset


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
