"""Runs an exercise's checks against one solution, and keeps a case for every call."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from traceback import walk_stack
from typing import Any, ClassVar
from zlib import crc32

import numpy as np

from grader.inside.cases import (
    Case,
    Failed,
    Owner,
    Solution,
    Unsound,
    describe_raised,
    require_not_false,
)
from grader.inside.comparing import difference
from grader.inside.copies import Copies
from grader.inside.difference import Difference, Tolerance
from grader.inside.local import Local
from grader.inside.proxies import Function, Functions, Instance
from sandbox.inside.objects import MODULE, has_handle, mapped
from sandbox.inside.records import Fields
from sandbox.inside.reply import Watch
from sandbox.inside.wire import Handle

Judge = Callable[..., object]
_LEARNER, _REFERENCE = 0, 1
# What a method that returns `self` is compared as, since the two objects' handles differ.
_ITSELF = Fields("self", ())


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
    watch: Watch = field(default_factory=Watch)
    expectations_met: int = 0
    judges: dict[str, dict[Judge | None, None]] = field(default_factory=lambda: defaultdict(dict))
    """How each function's answers have been judged so far. None is by the reference's value."""
    _name: str = ""
    _cases: list[Case] = field(default_factory=list)
    _copies: Copies = field(default_factory=Copies)

    def begin(self, name: str, function: Callable[..., object]) -> dict[str, object]:
        """Starts on a check or a figure, and gives the arguments that it asks for."""
        Session.current = Function.session = self
        self._name, self._cases, self._copies = name, [], Copies()
        makers: dict[str, Callable[[], object]] = {
            "solution": lambda: Functions(self.functions),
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
            require_not_false(function(**self.begin(name, function)))
        except Failed as failed:
            failure = failed
        if not self._cases:
            raise Unsound(f"checks.py: {name} never calls the solution")
        if failure:
            self._fail(self._cases[-1], failure)
        return self._cases

    def compared(self, actual: object, expected: object) -> tuple[Any, Any]:
        """Two values that a check compares itself, as data."""
        last = self._cases[-1] if self._cases else None
        data = self._as_data(actual), self._as_data(expected)
        # After a method that returns nothing, None is more likely the value of an attribute.
        is_answer = last and actual is last.reply.value and not (last.owner and actual is None)
        if last and is_answer and not last.compared:
            self.judges[last.name][None] = None
            last.expected = data[1:]
        return data

    def compare(
        self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any], judge: Judge | None
    ) -> None:
        expected = self._ask_reference(function, args, kwargs, by_value=True)
        case = self._ask_solution(function, args, kwargs, self.watch._replace(by_value=True))
        case.compared, case.expected = True, (expected,)
        self.judges[function.name][judge] = None
        if function.owner and not judge:
            case.reply.value = _with_self(case.reply.value, function.owner.ids[_LEARNER])
            expected = _with_self(expected, function.owner.ids[_REFERENCE])
        try:
            self._expect_like(case, expected, None if judge else self.tolerance)
            if judge:
                require_not_false(judge(_paired(case.reply.value, expected, case), *args, **kwargs))
        except Failed as failure:
            self._fail(case, failure)

    def call(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        as_object = not function.owner and self.reference.makes_objects(function.name)
        case = self._ask_solution(function, args, kwargs, self.watch._replace(as_object=as_object))
        value = case.reply.value
        # Where objects are involved, the twins must live through the same calls.
        if not (case.reply.error or value is None or case.has_objects or has_handle(value)):
            return value
        expected = self._ask_reference(function, args, kwargs)
        if case.reply.error or type(expected) is Handle or (value is None and expected is not None):
            self._expect_like(case, expected, None)
        return _paired(value, expected, case)

    def read(self, owner: Owner, name: str) -> Any:
        if self.reference.has_method(owner.ids[_REFERENCE], name):
            return Function(name, owner)
        reply = self.solution.read(owner.ids[_LEARNER], name)
        if reply.error:
            raise Failed(Difference("no-attribute", {"name": name}))
        value = reply.value
        if has_handle(value):
            twin = self.reference.read(owner.ids[_REFERENCE], name).value
            value = _paired(value, twin, owner.made_by, f"{owner.path}.{name}")
        self._copies.hand_out(owner.ids, f".{name}", value)
        return value

    def item(self, owner: Owner, key: object) -> Any:
        value = self.call(Function("__getitem__", owner), (key,), {})
        self._copies.hand_out(owner.ids, f"[{key!r}]", value)
        return value

    def assign(self, owner: Owner, method: str, *args: object) -> None:
        """Sets or deletes an attribute or an item, in both objects."""
        place = f".{args[0]}" if method.endswith("attr__") else f"[{args[0]!r}]"
        self._copies.assign(owner.ids, place)
        function = Function(method, owner)
        self._ask_reference(function, args, {})
        # The value becomes the object's own, so changing it later is no change to an input.
        case = self._ask_solution(function, args, {}, self.watch._replace(inputs=""))
        if case.reply.error:
            self._expect_like(case, None, None)
        self._copies.hand_out(owner.ids, place, args[1:])

    def _as_data(self, value: Any) -> Any:
        return self.reference.as_data(mapped(value, self._contents))

    def _contents(self, leaf: Any) -> Any:
        if not isinstance(leaf, Instance | Handle):
            return leaf
        reply = self.solution.contents(_sent(leaf, _LEARNER))
        if reply.error:
            raise Failed(describe_raised(reply.error))
        return reply.value

    def _expect_like(self, case: Case, expected: Any, tolerance: Tolerance | None) -> None:
        reply = case.reply
        if reply.error and case.owner and _is_missing(case):
            names = {"name": case.name, "owner": case.subject + case.owner.path}
            found: Difference | None = Difference("no-method", names)
        elif reply.error:
            found = describe_raised(reply.error)
        elif reply.value is None and expected is not None:
            found = Difference("printed" if reply.has_printed else "returned-none")
        else:
            found = difference(reply.value, expected, tolerance)
        if found:
            raise Failed(found, values=(reply.value, expected))

    def _fail(self, case: Case, failure: Failed) -> None:
        if case.failure is None:
            case.failure = failure.with_traceback(None)
            case.expectations_met = self.expectations_met

    def _ask_solution(
        self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
    ) -> Case:
        name, owner = function.name, function.owner
        # Copied, since the check may go on to change its arrays, and the report shows them.
        args, kwargs = _sent((args, kwargs), _LEARNER)
        earlier: tuple[Case, ...] = ()
        if owner or has_handle((args, kwargs)):
            earlier = tuple(self._cases)
            self._copies.require_unchanged(self._name)
        owner_id = owner.ids[_LEARNER] if owner else MODULE
        reply = self.solution.call(owner_id, name, args, kwargs, watch)
        key = self._name, len(self._cases)
        self._cases.append(case := Case(key, name, owner, args, kwargs, watch, earlier, reply))
        self.expectations_met = 0
        self.on_case(case)
        return case

    def _ask_reference(
        self,
        function: Function,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        by_value: bool = False,
    ) -> Any:
        owner = function.owner.ids[_REFERENCE] if function.owner else MODULE
        args, kwargs = _sent((args, kwargs), _REFERENCE)
        reply = self.reference.call(owner, function.name, args, kwargs, Watch(by_value))
        if reply.error:
            lines = (n for frame, n in walk_stack(None) if frame.f_code.co_filename == "checks.py")
            caller = next((f" (called from checks.py, line {line})" for line in lines), "")
            raise Unsound.because(self.reference.file, reply.error, caller)
        return reply.value


def both(en: str, tr: str) -> dict[str, str]:
    return {language: text for language, text in (("en", en), ("tr", tr)) if text}


def parameters_of(function: Callable[..., object]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def _sent(value: Any, side: int) -> Any:
    def crossing(leaf: Any) -> Any:
        if isinstance(leaf, Instance):
            return Handle(leaf.__ndkata__.ids[side], "obj")
        return leaf.copy() if isinstance(leaf, np.ndarray) else leaf

    return mapped(value, crossing)


def _paired(value: Any, twin: Any, made_by: Case, path: str = "") -> Any:
    """`value`, with an Instance for each object that has a twin in the reference's."""
    if type(value) is type(twin) is Handle:
        owner = made_by.owner
        if owner and owner.ids[_LEARNER] == value.id:
            made_by, path = owner.made_by, owner.path
        return Instance(Owner((value.id, twin.id), made_by, path))
    if type(value) in (list, tuple) and type(twin) in (list, tuple) and len(value) == len(twin):
        pairs = enumerate(zip(value, twin, strict=True))
        return type(value)(_paired(*pair, made_by, f"{path}[{index}]") for index, pair in pairs)
    if type(value) is type(twin) is dict:
        return {
            key: _paired(item, twin[key], made_by, f"{path}[{key!r}]") if key in twin else item
            for key, item in value.items()
        }
    return value


def _with_self(value: Any, owner_id: int) -> Any:
    return _ITSELF if type(value) is Handle and value.id == owner_id else value


def _is_missing(case: Case) -> bool:
    error = case.reply.error
    is_outside_their_code = error and error.kind == "AttributeError" and not error.frames
    return bool(error and is_outside_their_code and f"attribute '{case.name}'" in error.message)
