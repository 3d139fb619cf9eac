"""The declared rules, and what breaking each looks like."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.inside import display
from grader.inside.difference import Difference, Tolerance, difference
from grader.inside.display import Json
from grader.inside.session import Case, Session
from grader.inside.suite import blame
from sandbox.inside.loops import LARGE_N, SMALL_N
from sandbox.inside.remote import Reply

KEEPS_INPUT, NO_LOOP, IMPORTS = "mutates-input", "row-loop", "forbidden-import"


@dataclass
class RuleWatch:
    declared: dict[str, Any]
    broken: dict[str, Json | None] = field(default_factory=dict)
    """The evidence by mistake id; None if a hidden input broke the rule."""
    _changed_case: Case | None = None

    @property
    def ids(self) -> list[str]:
        rules = {
            KEEPS_INPUT: self.declared["keeps_input"],
            NO_LOOP: self.declared["no_loop_over_n"],
        }
        return [*(id for id, declared in rules.items() if declared), IMPORTS]

    def see_imports(self, reply: Reply, hidden: bool) -> None:
        if reply.forbidden and IMPORTS not in self.broken:
            module, line = reply.forbidden
            found = Difference("import", {"module": module})
            self.broken[IMPORTS] = None if hidden else _evidence(f"import {module}", found, line)

    def see(self, case: Case, hidden: bool) -> None:
        self.see_imports(case.reply, hidden)
        if case.reply.changed and self.declared["keeps_input"] and KEEPS_INPUT not in self.broken:
            self.broken[KEEPS_INPUT] = None
            self._changed_case = None if hidden else case

    def explain_change(self, session: Session) -> None:
        """Repeats the call with read-only arrays, so that the line which writes to one raises."""
        if (case := self._changed_case) is None:
            return
        shown = display.call(session, case)
        before = (*case.args, *case.kwargs.values())
        changes = zip(shown["arguments"], before, case.reply.changed or (), strict=False)
        for argument, old, new in changes:
            if difference(new, old, Tolerance(0, 0)):
                shown["about_input"] = True
                shown["expected"] = argument["value"]
                shown["actual"] = display.value(new, old, session)
                found = Difference("changed", {"name": argument["name"]})
                break
        else:
            found = Difference("changed-somehow")
        self.broken[KEEPS_INPUT] = shown
        shown["difference"] = display.message(found)
        owner, name = case.function.owner_ids[0], case.function.name
        error = session.solution.call(owner, name, case.args, case.kwargs, "writes").error
        if error and "read-only" in error.message:
            shown["line"] = error.line

    def look_for_loops(self, session: Session) -> None:
        try:
            for expression in self.declared["no_loop_over_n"]:
                if found := _loop_in(session, expression):
                    code = "loop" if found.loop == "loop" else "loop-tampered"
                    sizes = Difference(code, {"small": str(SMALL_N), "large": str(LARGE_N)})
                    call = f"rng, n = np.random.default_rng(), {LARGE_N}\n{expression}"
                    self.broken[NO_LOOP] = _evidence(call, sizes, found.line)
                    return
        finally:
            session.watch = ""


def _loop_in(session: Session, expression: str) -> Reply | None:
    place = "exercise.toml: rules.no_loop_over_n"

    def evaluate(solution: Any, rng: np.random.Generator) -> None:
        eval(code, {**vars(solution), "np": np, "rng": rng, "n": n})

    with blame(place):
        code = compile(expression.strip(), "<expression>", "eval")
        for n in (SMALL_N, LARGE_N):
            session.watch = "baseline" if n == SMALL_N else "growth"
            for case in session.run("no_loop_over_n", evaluate):
                if case.reply.loop != "none":
                    return case.reply
    return None


def _evidence(call: str, found: Difference, line: int | None) -> Json:
    difference = display.message(found)
    return {"call": call, "arguments": [], "difference": difference, "line": line or None}
