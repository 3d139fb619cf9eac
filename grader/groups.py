"""Names wrong answers by their behaviour alone, for mistakes that have no wrong solution.

A learner's code must never become a wrong solution: those run beside the checks.
"""

from typing import TypeVar

from grader.exercise import Exercise
from grader.verdict import Finding, Verdict

Outcome = TypeVar("Outcome", bound=Verdict)


def recognised(verdict: Outcome, exercise: Exercise) -> Outcome:
    """`verdict`, with the mistake that `exercise` gives its behaviour. It runs no code."""
    for id, mistake in exercise.mistakes.items():
        if verdict.behaviour in mistake.behaviours:
            failures = (check.evidence for check in verdict.checks if check.weight)
            evidence = next(filter(None, failures), None)
            others = [finding for finding in verdict.mistakes if finding.id != id]
            mistakes = [Finding(id=id, evidence=evidence), *others]
            return verdict.model_copy(update={"mistakes": mistakes, "behaviour": None})
    return verdict
