"""Runs code without grading it: on the shown inputs, or on a call that the learner typed."""

from itertools import chain
from typing import Any

from grader.inside import display
from grader.inside.display import Json
from grader.inside.grade import Grading
from grader.inside.session import Case, describe_raised
from sandbox.inside.remote import Ended, Remote

MOST_CALLS = 30


def run(job: dict[str, Any], remote: Remote) -> bytes:
    """Gives a `grader.verdict.Run` as JSON."""
    grading = Grading(job, remote)
    grading.suite.hidden = []
    if job["call"] is not None:
        return display.to_json(_own_call(grading, job["call"]))
    verdict = grading.verdict()
    # Steps that only set an object up appear in the calls that follow them.
    cases = [c for c in chain(*grading.shown_cases.values()) if c.compared or c.failure]
    calls = [_tried(grading, case) for case in cases[:MOST_CALLS]] if grading.loaded else []
    return display.to_json({**verdict, "score": 0, "figures_pending": False, "calls": calls})


def _tried(grading: Grading, case: Case) -> Json:
    if case.failure:
        return {**display.evidence(grading.session, case), "right": False}
    actual = display.value(case.reply.value)
    return {**display.call(grading.session, case), "actual": actual, "right": True}


def _own_call(grading: Grading, call: str) -> Json:
    """It is the learner's code, so it runs in their process, and the reference is not asked."""
    calls = []
    try:
        grading.load()
        if grading.loaded:
            grading.status = grading.problem = None
            reply = grading.remote.evaluate(call)
            grading.keep_output(reply.output)
            grading.rules.see_imports(reply, hidden=False)
            tried: Json = {"call": call, "arguments": []}
            if reply.error:
                tried["difference"] = display.message(describe_raised(reply.error))
                tried["line"] = reply.error.line
            else:
                tried["actual"] = display.value(reply.value)
            calls.append(tried)
    except Ended as ended:
        grading.end(ended)
    ran = bool(calls) and "actual" in calls[0]
    return {
        "status": grading.status or ("passed" if ran else "error"),
        "mistakes": grading.findings(),
        "problem": grading.problem,
        "calls": calls,
        **grading.printed(),
    }
