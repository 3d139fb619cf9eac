"""Grades one submission: load it, run what may be shown, then run what is hidden."""

import marshal
from itertools import chain
from math import fsum
from typing import Any

from grader.inside import display, problems
from grader.inside.behaviour import Behaviours, fingerprint
from grader.inside.difference import Difference
from grader.inside.display import Json
from grader.inside.draw import draw_report
from grader.inside.drawing import NotRecorded, Recording
from grader.inside.marks import marked_line
from grader.inside.rules import IMPORTS, NO_LOOP, RuleWatch
from grader.inside.session import Case, Check
from grader.inside.suite import Suite
from sandbox.inside.remote import MAX_OUTPUT_BYTES, Ended, Remote

_STATUS_OF_ENDING = {"timeout": "timeout", "waiting": "timeout", "memory": "memory"}


def run(job: dict[str, Any], remote: Remote) -> bytes:
    """Gives a `grader.verdict.Verdict` as JSON."""
    return display.to_json(Grading(job, remote).verdict())


class Grading:
    def __init__(self, job: dict[str, Any], remote: Remote) -> None:
        self.remote = remote
        self.source: str = job["source"]
        self.limits: dict[str, int] = job["limits"]
        parts, variants, table, self.marks = marshal.loads(job["prepared"])
        self.behaviours = Behaviours(variants, table)
        self.suite = Suite(*parts)
        self.suite.seed += job.get("other_seed", 0)
        self.session = self.suite.session(remote)
        self.session.on_case = self.see
        self.rules = RuleWatch(self.suite.settings["rules"])

        # Once this is set, nothing that the submission prints, raises or returns is kept.
        self.hiding = False
        self.output = bytearray()
        self.status: str | None = None
        self.problem: Json | None = None
        self.loaded = False
        self.returned_once = False
        self.loops_checked = False
        self.running: Check | None = None
        self.passed: dict[Check, bool] = {}
        self.shown_cases: dict[Check, list[Case]] = {}
        self.named: dict[str, Case | None] = {}
        self.behaviour: str | None = None

    def verdict(self) -> Json:
        try:
            if self.load():
                self.run_checks()
        except Ended as ended:
            self.end(ended)
        checks = [*self.suite.shown, *self.suite.hidden]
        earned = fsum(check.weight for check in checks if self.loaded and self.passed.get(check))
        share = earned / fsum(check.weight for check in checks)
        kept = (1 - self.rules.declared["penalty"]) ** len(self.rules.broken)
        return {
            "status": self.status or self.status_of_checks(),
            "score": share * kept,
            "checks": [*map(self.check_result, checks), *map(self.rule_result, self.rules.ids)],
            "mistakes": self.findings(),
            "problem": self.problem,
            "behaviour": self.behaviour,
            **self.printed(),
            **self.figures(),
        }

    def end(self, ended: Ended) -> None:
        self.keep_output(ended.output)
        self.status = _STATUS_OF_ENDING.get(ended.cause, "error")
        self.problem = problems.ended_early(ended, self.limits, self.hiding)
        if self.running:
            self.passed[self.running] = False

    def printed(self) -> Json:
        return {
            "output": self.output[:MAX_OUTPUT_BYTES].decode(errors="replace"),
            "output_cut": len(self.output) > MAX_OUTPUT_BYTES,
        }

    def figures(self) -> Json:
        figures: list[Json] = []
        if self.returned_once and self.status is None:
            try:
                draw_report(self.suite, Recording(chain(*self.shown_cases.values())), figures)
            except NotRecorded:
                return {"figures": figures, "figures_pending": True}
        return {"figures": figures}

    def load(self) -> bool:
        """Whether there is anything to call."""
        reply = self.remote.load(self.source, self.rules.declared["imports"], **self.limits)
        self.keep_output(reply.output)
        self.rules.see_imports(reply, hidden=False)
        wanted = self.session.functions
        defined = self.remote.names(wanted)
        missing = [name for name in wanted if name not in defined]
        self.loaded = reply.error is None
        if reply.error and not reply.forbidden:
            self.status, self.problem = "error", problems.failed_to_load(reply.error, self.source)
        elif missing and self.loaded:
            others = [name for name in defined if name not in wanted]
            self.status, self.problem = "error", problems.missing_function(missing[0], others)
        # Demo code that raises earns nothing, but often has a mistake worth naming behind it.
        return len(missing) < len(wanted)

    def run_checks(self) -> None:
        for check in self.suite.shown:
            self.shown_cases[check] = self.run_check(check)
        self.rules.explain_change(self.session)
        if self.returned_once:
            self.rules.look_for_loops(self.session)
            self.loops_checked = True
        self.hiding = self.loaded
        for check in self.suite.hidden if self.loaded else ():
            self.run_check(check)

    def run_check(self, check: Check) -> list[Case]:
        self.running = check
        cases = self.suite.run(self.session, check)
        self.running = None
        self.passed[check] = not any(case.failure for case in cases)
        for case in cases:
            if case.failure and case.failure.mistake:
                self.named.setdefault(case.failure.mistake, None if self.hiding else case)
        return cases

    def see(self, case: Case) -> None:
        self.rules.see(case, self.hiding)
        if not self.session.watch:
            self.keep_output(case.reply.output)
            self.returned_once |= case.reply.error is None

    def keep_output(self, output: bytes) -> None:
        if not self.hiding:
            self.output += output[: MAX_OUTPUT_BYTES + 1 - len(self.output)]

    def status_of_checks(self) -> str:
        if IMPORTS in self.rules.broken:
            return "failed"
        if not self.returned_once:
            return "error"
        return "passed" if all(self.passed.values()) and not self.rules.broken else "failed"

    def check_result(self, check: Check) -> Json:
        passed = self.passed.get(check) if self.loaded or check is self.running else None
        failed = next((case for case in self.shown_cases.get(check, ()) if case.failure), None)
        return {
            "title": {"text": check.title},
            "status": {True: "passed", False: "failed", None: "skipped"}[passed],
            "weight": check.weight,
            "hidden": check.hidden,
            "evidence": display.evidence(self.session, failed) if failed and self.loaded else None,
        }

    def rule_result(self, id: str) -> Json:
        tried = self.loaded and self.returned_once and (id != NO_LOOP or self.loops_checked)
        return {
            "title": display.message(Difference(f"rule-{id}")),
            "status": "failed" if id in self.rules.broken else "passed" if tried else "skipped",
            "weight": 0,
            "evidence": self.rules.broken.get(id),
        }

    def findings(self) -> list[Json]:
        found: dict[str, Json] = {}
        # Half the evidence could fit a mistake that the rest would have ruled out.
        if len(self.shown_cases) == len(self.suite.shown):
            cases = list(chain(*self.shown_cases.values()))
            diagnosed = self.behaviours.diagnose(cases, self.suite.tolerance)
            if not (diagnosed or self.named or self.problem or IMPORTS in self.rules.broken):
                self.behaviour = fingerprint(cases)
            for id, case, files in diagnosed:
                marks = frozenset().union(*(self.marks[file] for file in files))
                evidence = display.evidence(self.session, case)
                if marks:
                    # Where a NaN first appears is then a symptom, on a line that may be right.
                    error = case.reply.error
                    evidence["line"] = marked_line(self.source, marks) or (error and error.line)
                found.setdefault(id, _finding(id, evidence))
        for id, proof in self.named.items():
            shown = display.evidence(self.session, proof) if proof else None
            found.setdefault(id, _finding(id, shown))
        for id, breach in self.rules.broken.items():
            found.setdefault(id, _finding(id, breach))
        return list(found.values())


def _finding(id: str, evidence: Json | None) -> Json:
    return {"id": id, "evidence": evidence, "line": (evidence or {}).get("line")}
