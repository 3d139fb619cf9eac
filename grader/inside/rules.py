"""Watches one grading for the rules that its exercise declares, and decides whom to believe."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple
from zlib import crc32

from grader.inside.breach import Breach
from grader.inside.cases import Case
from grader.inside.input_rule import InputRule
from grader.inside.loop_rule import MOST_RUNS_IN_CHECKS, LoopRule
from grader.inside.probes import LARGE_N
from grader.inside.reach import Reach
from grader.inside.session import Session
from grader.inside.stopwatch import is_quick
from sandbox.inside.remote import Remote
from sandbox.inside.reply import Ended, Watch

KEEPS_INPUT, NO_LOOP, IMPORTS = "mutates-input", "row-loop", "forbidden-import"
WAIVABLE = (
    "changed-later",
    "changed-in-probe",
    "loop-in-branch",
    "loop-per-row",
    "loop-unproven",
    "interferes",
)
"""Kinds of breach that are not held against a learner where the reference commits them too."""


class Doubt(NamedTuple):
    """What is known of a source that could interfere with the observer."""

    reach: Reach
    harmless: "RuleWatch"
    """The rules as they were seen beforehand, with the statements that could do so left out."""


class RuleWatch:
    def __init__(
        self,
        settings: dict[str, Any],
        source: str,
        session: Session,
        remote: Remote,
        waived: Collection[str],
    ) -> None:
        self.declared = declared = settings["rules"]
        self.inputs = InputRule(session, waived)
        self.loops = LoopRule(
            declared["no_loop_over_n"], source, session, remote, self.inputs, waived
        )
        self.doubt: Doubt | None = None
        self.all_right = False
        """Whether every check has run and passed."""
        self._right_on: set[tuple[str, int]] = set()
        self._has_probed = False
        self._found: dict[str, Breach] = {}
        self._source = source
        self._session = session
        self._remote = remote
        self._seed: int = settings["seed"]
        self._waived = waived
        session.watch = Watch(
            inputs="watched" if declared["keeps_input"] else "",
            most_runs=MOST_RUNS_IN_CHECKS if self.loops.probes else 0,
        )

    @property
    def ids(self) -> list[str]:
        rules = {KEEPS_INPUT: self.declared["keeps_input"], NO_LOOP: self.loops.probes}
        return [*(id for id, declared in rules.items() if declared), IMPORTS]

    @property
    def broken(self) -> dict[str, Breach]:
        """By the id of the mistake."""
        seen = {KEEPS_INPUT: self.inputs.breach, NO_LOOP: self.loops.breach}
        breaches = {id: seen.get(id) or self._found.get(id) for id in self.ids}
        # An answer that is wrong anyway is not fined again for being wrong on the probe.
        if self.loops.unproven and self.all_right and "loop-unproven" not in self._waived:
            breaches[NO_LOOP] = breaches[NO_LOOP] or self.loops.unproven
        return {id: breach for id, breach in breaches.items() if breach}

    def is_kept(self, id: str) -> bool:
        """Of a rule that is not broken: whether that was really seen."""
        return id != NO_LOOP or (self._has_probed and not self.loops.unproven)

    def see_import(self, module: str, line: int, hidden: bool) -> None:
        found = Breach.at("import", f"import {module}", line, module=module)
        self._found.setdefault(IMPORTS, Breach("import", None) if hidden else found)

    def see(self, case: Case, hidden: bool) -> None:
        if case.reply.forbidden:
            self.see_import(*case.reply.forbidden, hidden)
        self.inputs.see(case, hidden)

    def after_shown(self, cases: Sequence[Case]) -> None:
        self._right_on = {case.key for case in cases if not case.failure}
        self.inputs.see_change(self._remote.changed(), hidden=False)
        with self._own_calls():
            self.inputs.explain()
            if self.loops.probes and any(case.reply.error is None for case in cases):
                self.loops.try_probes()
                # Code that is wrong here and there alike has more pressing things to hear.
                if not (self.loops.unproven and any(case.failure for case in cases)):
                    self.loops.try_branches(cases, hidden=False)
                    self._has_probed = True
            if self.doubt:
                self._settle(self.doubt)
            elif not self.loops.is_counted:
                call = self.loops.probes[0].script(LARGE_N)
                self._found[NO_LOOP] = Breach.at("loop-tampered", call, None)

    def after_hidden(self, cases: Sequence[Case]) -> None:
        self.inputs.see_change(self._remote.changed(), hidden=True)
        with self._own_calls():
            self.loops.try_branches(cases if self._has_probed else (), hidden=True)

    @contextmanager
    def _own_calls(self) -> Iterator[None]:
        try:
            with self._remote.charged_to("rules"):
                yield
        except Ended:  # Or ending the process here would keep the marks and escape the rule.
            if self.loops.probes:
                self.loops.unproven = Breach("loop-unproven", None, is_seen=False)
            raise

    def _settle(self, doubt: Doubt) -> None:
        """The harmless run speaks for the source if it was just as right."""
        harmless, way = doubt.harmless, doubt.reach.ways[0]
        is_as_right = harmless._right_on >= self._right_on
        if is_as_right and (self.loops.unproven or not harmless.loops.unproven):
            found = harmless.broken
            # The statement left out may have made a copy, and of arrays there is a better witness.
            if not (way.pries or self._remote.sent_unshared):
                found.pop(KEEPS_INPUT, None)
            self._found = found | self._found
            self._has_probed &= harmless.is_kept(NO_LOOP)
            return
        if "interferes" in self._waived:
            return
        refused = Breach.at("interferes", way.name, way.statement[0], name=way.name)
        # Right code may well need `eval` or `pickle`, so no mistake is named for that alone.
        refused = replace(refused, is_seen=way.pries)
        if doubt.reach.is_grave and self._remote.sent_unshared:
            self._found[KEEPS_INPUT] = refused
        if "stdlib" not in self.declared["imports"]:
            self._found.setdefault(IMPORTS, refused)
        if self.loops.probes and not self.loops.breach:
            if doubt.reach.is_grave and doubt.reach.may_loop:
                self._found[NO_LOOP] = refused
            if not (self.loops.unproven or (NO_LOOP in self._found and way.pries)):
                self._time(way.name, way.statement[0])

    def _time(self, name: str, line: int) -> None:
        seed = self._seed + crc32(ascii(self._source).encode())
        for probe in self.loops.probes:
            if not is_quick(probe, self.loops, self._session.reference, self._remote, seed):
                self._found[NO_LOOP] = Breach.at(
                    "loop-timed", probe.script(LARGE_N), line, name=name
                )
                return
