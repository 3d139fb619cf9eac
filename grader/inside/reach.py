"""Reads a source for ways to reach the observer, which shares the solution's process.

Code that keeps to NumPy and the quiet parts of the standard library has none, so what the observer
says of it is believed. Other code is also observed without the statements that are found here.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import NamedTuple

from sandbox.inside.self_checks import HINT, is_inside, self_checks


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUIET_MODULES = _words("""
    abc array bisect cmath collections contextlib copy csv dataclasses datetime decimal enum
    fractions functools hashlib heapq itertools json logging math numbers operator pprint queue
    random re statistics string struct textwrap time typing unicodedata warnings __future__
""")
_QUIET_IN_NUMPY = _words("""
    numpy numpy.fft numpy.lib.scimath numpy.linalg numpy.ma numpy.random numpy.typing
""")
_STARS = _words("math numpy numpy.linalg")
_QUIET_PATHS = re.compile(
    r"(os\.path|collections\.abc)\.\w+|io\.StringIO|types\.SimpleNamespace"
    r"|inspect\.signature|threading\.R?Lock"
    r"|sys\.(float_info|maxsize|version|version_info|stdout|stderr|exit)(\.\w+)?"
    r"|numpy\.(testing\.assert_\w+|lib\.stride_tricks\.sliding_window_view)"
)
_QUIET_DUNDERS = _words("""
    all call class contains dict doc eq file getitem hash init iter len name next post_init repr
    setattr setitem slots str version
""")
_RUNS_TEXT = _words("exec eval compile")
# These choose a name at run time, or lead to raw memory, a descriptor or another module.
_BUILTINS = _RUNS_TEXT | _words("getattr vars globals locals open breakpoint help")
_ATTRIBUTES = _words("ctypes cffi mro")
_MEMBERS = _words("""
    attrgetter methodcaller wraps update_wrapper get_type_hints ForwardRef make_dataclass Formatter
    global_enum load memmap test config os sys genericpath
""")
# No answer to an exercise needs the interpreter's own workings.
_PRYING = _words("""
    _getframe _current_frames currentframe f_back f_locals f_globals f_builtins f_trace
    f_trace_lines tb_frame gi_frame cr_frame ag_frame settrace setprofile get_objects get_referrers
    get_referents __subclasses__ __globals__ __builtins__ __closure__ __self__ sys.modules pythonapi
""")
# These modules give it all away too, or run text.
_GRAVE = _words("""
    builtins ctypes doctest gc importlib inspect marshal os pickle sys timeit types unittest
""")
_LOOPS = re.compile(
    r"\b(for|while|(star)?map|filter|vectorize|frompyfunc|apply_along_axis|itertools|functools)\b"
)


class Way(NamedTuple):
    name: str
    statement: tuple[int, int]
    """Its line and column."""

    @property
    def pries(self) -> bool:
        parts = self.name.split(".")
        return not _PRYING.isdisjoint([*parts, ".".join(parts[:2])])

    @property
    def is_grave(self) -> bool:
        """Whether it pries, or could be doing so in text that nobody has read."""
        return self.pries or self.name.partition(".")[0] in {*_GRAVE, *_BUILTINS, "__import__"}


class Reach(NamedTuple):
    ways: list[Way]
    """The gravest come first."""
    may_loop: bool
    """Whether it spells a loop, in its code or in text that it runs, or runs text that it makes."""
    checks: Sequence[ast.stmt] = ()
    """The learner's own, if a way is among them. The rest would fail without that statement."""

    @property
    def statements(self) -> list[tuple[int, int]]:
        """Those to leave out. `getattr` may stay, since the sandbox then has one that is safe."""
        ways = [way.statement for way in self.ways if way.name != "getattr"]
        return ways + [(check.lineno, check.col_offset) for check in self.checks]

    @property
    def is_grave(self) -> bool:
        return any(way.is_grave for way in self.ways)


def reach_of(source: str) -> Reach | None:
    """None if the source has no way to interfere, or cannot be run at all."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return None
    except (RecursionError, MemoryError):
        return Reach([Way("…", (1, 0))], may_loop=True)
    ways = sorted(
        _ways(tree),
        key=lambda way: (not way.pries, way.name == "getattr", not way.is_grave, way.statement),
    )
    if not ways:
        return None
    checks = self_checks(tree) if re.search(HINT, source) else []
    is_in_checks = is_inside(checks, {way.statement[0] for way in ways})
    return Reach(ways, _may_loop(tree, ways), checks if is_in_checks else ())


def _ways(tree: ast.Module) -> Iterator[Way]:
    nodes = list(_with_statements(tree))
    origins = defaultdict(list)
    bases, plainly_called = set(), set()
    for node, _ in nodes:
        match node:
            case ast.Attribute():
                bases.add(node.value)
            case ast.Import() | ast.ImportFrom():
                for name, origin in _imported(node):
                    origins[name].append(origin)
            case ast.Call(
                ast.Name("wraps" | "vars") | ast.Attribute(attr="wraps"), [ast.Name()], []
            ):
                plainly_called.add(node.func)
    # The sandbox's getattr leads nowhere from a quiet module, but another of that name could.
    if not any(_defines(node, "getattr", "hasattr") for node, _ in nodes):
        bases.update(filter(None, (_quiet_module_asked(node, origins) for node, _ in nodes)))
    for node, statement in nodes:
        if node not in bases and (node not in plainly_called or len(_chain(node)) > 2):
            for name in _odd_names(node, origins):
                yield Way(name[:80], (statement.lineno, statement.col_offset))


def _defines(node: ast.AST, *names: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id in names and not isinstance(node.ctx, ast.Load)
    return any(getattr(node, field, None) in names for field in ("name", "asname", "arg", "rest"))


def _quiet_module_asked(node: ast.AST, origins: dict[str, list[str]]) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("getattr" | "hasattr"), [ast.Name(name) as module, *_]):
            return module if set(origins.get(name, ())) <= {"numpy", "math"} else None
    return None


def _with_statements(tree: ast.Module) -> Iterator[tuple[ast.AST, ast.stmt]]:
    waiting: list[tuple[ast.AST, ast.stmt]] = [(top, top) for top in tree.body]
    while waiting:
        node, statement = waiting.pop()
        statement = node if isinstance(node, ast.stmt) else statement
        yield node, statement
        waiting += ((child, statement) for child in ast.iter_child_nodes(node))


def _odd_names(node: ast.AST, origins: dict[str, list[str]]) -> Iterator[str]:
    match node:
        case ast.Attribute() | ast.Name():
            root, *attributes = _chain(node)
            if root in _BUILTINS or _is_odd_dunder(root):
                yield root
            patches = bool(attributes) and not isinstance(node.ctx, ast.Load)
            paths = [".".join([origin, *attributes]) for origin in origins.get(root, ())]
            yield from (path for path in paths if patches and _is_installed(path) and _exists(path))
            yield from (path for path in paths if not patches and not _is_quiet(path))
            yield from filter(_is_odd, attributes)
        case ast.FunctionDef(name="__del__"):  # It can run inside the tracer, which is not traced.
            yield "__del__"
        case ast.MatchClass(kwd_attrs=attributes):
            yield from filter(_is_odd, attributes)
        case ast.ImportFrom(str(module), [ast.alias("*")]) if module not in _STARS:
            yield from filter(_is_installed, [f"{module}.*"])
        case ast.ClassDef(name=name):  # Its imports become attributes, under any name.
            bare = (
                n for top in node.body if type(top) is not ast.FunctionDef for n in ast.walk(top)
            )
            yield from (name for n in bare if isinstance(n, ast.Import | ast.ImportFrom))


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that an import defines, with the full name of what it stands for."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
        elif alias.name != "*":
            yield alias.asname or alias.name, f"{node.module}.{alias.name}"
        elif node.module in _STARS:
            yield from ((name, f"{node.module}.{name}") for name in dir(sys.modules[node.module]))


def _chain(node: ast.AST) -> list[str]:
    """`np.linalg.norm` as its three names. The first is empty unless it is a variable."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return [node.id if isinstance(node, ast.Name) else "", *reversed(names)]


def _is_odd_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name[2:-2] not in _QUIET_DUNDERS


def _is_odd(attribute: str) -> bool:
    return attribute in _PRYING or attribute in _ATTRIBUTES or _is_odd_dunder(attribute)


def _is_installed(path: str) -> bool:
    package = path.partition(".")[0]
    return package == "numpy" or package in sys.stdlib_module_names or package in sys.modules


def _exists(path: str) -> bool:
    """Old code often gives NumPy back a name that it has dropped, which changes nothing of ours."""
    module, _, name = path.rpartition(".")
    return module != "numpy" or name in vars(sys.modules[module]) or name.startswith("_")


def _is_quiet(path: str) -> bool:
    """Whether it names a public member of a quiet module. A module itself could be passed on."""
    package, *names = path.split(".")
    if not _is_installed(path):
        return True
    if any(
        n in _MEMBERS or (n.startswith("_") and n not in ("__version__", "__name__")) for n in names
    ):
        return False
    if _QUIET_PATHS.fullmatch(path):
        return True
    if package != "numpy":
        is_module = not names or (names[0] != package and names[0] in sys.stdlib_module_names)
        return package in _QUIET_MODULES and not is_module
    found: object = sys.modules["numpy"]
    for name in names:
        if not isinstance(found, ModuleType):
            break
        if found.__name__ not in _QUIET_IN_NUMPY or (
            name not in vars(found) and _is_lazy(found, name)
        ):
            return False
        found = vars(found).get(name)
    return not isinstance(found, ModuleType)


def _is_lazy(module: ModuleType, name: str) -> bool:
    """NumPy imports some of its modules only when they are asked for."""
    return name in (*dir(module), "matlib", "distutils")


def _may_loop(tree: ast.Module, ways: list[Way]) -> bool:
    runs_text = sum(way.name in _RUNS_TEXT for way in ways)
    top_level = set(tree.body)
    for node in ast.walk(tree):
        match node:
            case ast.For() | ast.While() if node in top_level:
                pass  # It has ended before any call is made.
            case ast.For() | ast.While() | ast.comprehension():
                return True
            case ast.Name(name) | ast.Attribute(attr=name) | ast.alias(name) if _LOOPS.match(name):
                return True
            case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in _RUNS_TEXT:
                runs_text -= not (_LOOPS.search(text) or reach_of(text))
    return runs_text > 0
