"""Runs an exercise's checks against one solution, and keeps a case for every call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from traceback import walk_stack
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn, Protocol
from zlib import crc32

import numpy as np

from grader.inside.difference import Difference, Tolerance, difference
from grader.inside.local import Local
from sandbox.inside.objects import MODULE
from sandbox.inside.remote import Raised, Reply, Watch
from sandbox.inside.wire import Handle


class Solution(Protocol):
    def read(self, owner: int, name: str) -> Reply: ...

    def call(
        self, owner: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
    ) -> Reply: ...


class Unsound(BaseException):
    """The exercise is at fault. The message names the file and the cause."""

    @classmethod
    def because(cls, file: str, error: Raised, circumstance: str = "") -> "Unsound":
        place = f"{file}, line {error.line}" if error.line else file
        return cls(f"{place}: {error.kind}: {error.message}{circumstance}")


@dataclass(frozen=True, eq=False)
class Check:
    function: Callable[..., None]
    title: dict[str, str]
    weight: float
    hidden: bool

    @property
    def name(self) -> str:
        return self.function.__name__


@dataclass
class Failed(BaseException):
    """An answer is wrong. Not an Exception, so that a check cannot swallow it by accident."""

    difference: Difference
    text: dict[str, str] = field(default_factory=dict)
    values: tuple[Any, Any] | None = None
    """The actual and the expected value, where two were compared."""
    mistake: str | None = None
    what: dict[str, str] = field(default_factory=dict)
    """What the two values are, if the check says."""


@dataclass
class Case:
    """One call, and what came of it."""

    key: tuple[str, int]
    """The check and the call's place in it: the same case has the same key for every solution."""
    function: "Function"
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    earlier: tuple["Case", ...]
    """For a method: the check's calls before this one."""
    reply: Reply
    failure: Failed | None = None
    expectations_met: int = 0
    compared: bool = False

    @property
    def subject(self) -> str:
        """The exercise's function or class that this case tests."""
        owner = self.function.owner
        return owner._made_by.subject if owner else self.function.name


@dataclass(frozen=True)
class Function:
    """A function or method of the learner's, which a check calls as if it were local."""

    name: str
    owner: "Instance | None" = None

    @property
    def owner_ids(self) -> tuple[int, int]:
        """The handle ids of its owner, in the solution and in the reference."""
        return self.owner._ids if self.owner else (MODULE, MODULE)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return Session.current.call(self, args, kwargs)


class _Functions(SimpleNamespace):
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{name} is not among the functions in exercise.toml")


class Instance:
    """An object of the learner's, with the reference's twin of it, which gets the same calls."""

    def __init__(self, ids: tuple[int, int], made_by: Case) -> None:
        self._ids = ids
        self._made_by = made_by

    def __getattr__(self, name: str) -> Any:
        session = Session.current
        if session.reference.has_method(self._ids[1], name):
            return Function(name, self)
        reply = session.solution.read(self._ids[0], name)
        if reply.error:
            raise Failed(Difference("no-attribute", {"name": name}))
        return reply.value

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return Function("__call__", self)(*args, **kwargs)


@dataclass
class Session:
    current: ClassVar["Session"]

    solution: Solution
    reference: Local
    functions: list[str]
    tolerance: Tolerance
    seed: int = 0
    on_case: Callable[[Case], None] = lambda case: None
    """Sees each case as its reply arrives, even if the process then ends."""
    watch: Watch = ""
    expectations_met: int = 0
    _name: str = ""
    _cases: list[Case] = field(default_factory=list)

    def begin(self, name: str, function: Callable[..., object]) -> dict[str, object]:
        """Starts on a check or a figure, and gives the arguments that it asks for."""
        Session.current = self
        self._name, self._cases = name, []
        makers: dict[str, Callable[[], object]] = {
            "solution": lambda: _Functions(**{own: Function(own) for own in self.functions}),
            "reference": lambda: self.reference.module,
            "rng": lambda: np.random.default_rng([self.seed, crc32(name.encode())]),
        }
        wanted = parameters_of(function)
        for key in wanted[: len(wanted) - len(function.__defaults__ or ())]:
            if key not in makers:
                place = f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"
                raise Unsound(f"{place}: {name} may take {', '.join(makers)}, but not {key}")
        return {key: makers[key]() for key in wanted if key in makers}

    def run(self, name: str, function: Callable[..., object]) -> list[Case]:
        """Runs a check. It has passed if none of its cases has a failure."""
        failure = None
        try:
            function(**self.begin(name, function))
        except Failed as failed:
            failure = failed
        if not self._cases:
            raise Unsound(f"checks.py: {name} never calls the solution")
        if failure:
            self._fail(self._cases[-1], failure)
        return self._cases

    def difference(self, actual: object, expected: object) -> Difference | None:
        return difference(actual, expected, self.tolerance)

    def compare(
        self,
        function: Function,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        judge: Callable[..., None] | None,
    ) -> None:
        expected = self._ask_reference(function, args, kwargs)
        case = self._ask_solution(function, args, kwargs)
        case.compared = True
        try:
            self._expect_like(case, expected, None if judge else self.tolerance)
            if judge:
                judge(case.reply.value, *args, **kwargs)
        except Failed as failure:
            self._fail(case, failure)

    def call(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        case = self._ask_solution(function, args, kwargs)
        value = case.reply.value
        if case.reply.error or value is None or function.owner or isinstance(value, Handle):
            expected = self._ask_reference(function, args, kwargs)
            if isinstance(expected, Handle):
                self._expect_like(case, expected, None)
                if function.owner and function.owner_ids[0] == value.id:
                    return Instance((value.id, expected.id), function.owner._made_by)
                return Instance((value.id, expected.id), case)
            if case.reply.error or (value is None and expected is not None):
                self._expect_like(case, expected, None)
        return value

    def _expect_like(self, case: Case, expected: Any, tolerance: Tolerance | None) -> None:
        reply = case.reply
        if reply.error:
            found: Difference | None = describe_raised(reply.error)
        elif reply.value is None and expected is not None:
            found = Difference("printed" if reply.output else "returned-none")
        else:
            found = difference(reply.value, expected, tolerance)
        if found:
            raise Failed(found, values=(reply.value, expected))

    def _fail(self, case: Case, failure: Failed) -> None:
        if case.failure is None:
            case.failure = failure.with_traceback(None)
            case.expectations_met = self.expectations_met

    def _ask_solution(
        self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Case:
        reply = self.solution.call(
            function.owner_ids[0], function.name, _sent(args, 0), kwargs, self.watch
        )
        # The check may go on to change its arrays, and the report must show them as they were.
        kept = tuple(arg.copy() if isinstance(arg, np.ndarray) else arg for arg in _sent(args, 0))
        earlier = tuple(self._cases) if function.owner else ()
        case = Case((self._name, len(self._cases)), function, kept, kwargs, earlier, reply)
        self._cases.append(case)
        self.expectations_met = 0
        self.on_case(case)
        return case

    def _ask_reference(
        self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        reply = self.reference.call(function.owner_ids[1], function.name, _sent(args, 1), kwargs)
        if reply.error:
            lines = (n for frame, n in walk_stack(None) if frame.f_code.co_filename == "checks.py")
            caller = next((f" (called from checks.py, line {line})" for line in lines), "")
            raise Unsound.because(self.reference.file, reply.error, caller)
        return reply.value


def both(en: str, tr: str) -> dict[str, str]:
    return {language: text for language, text in (("en", en), ("tr", tr)) if text}


def parameters_of(function: Callable[..., object]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def _sent(args: tuple[Any, ...], side: int) -> tuple[Any, ...]:
    return tuple(Handle(a._ids[side], "obj") if isinstance(a, Instance) else a for a in args)


def describe_raised(error: Raised) -> Difference:
    if error.kind == "NotImplementedError":
        return Difference("not-written")
    if error.kind == "NameError" and "'np'" in error.message:
        return Difference("no-numpy")
    if "truth value of an array" in error.message:
        return Difference("truth-value")
    return Difference("raised", {"kind": error.kind, "message": error.message})
