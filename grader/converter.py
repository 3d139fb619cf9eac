"""The program that `grader.converters` runs: a JSON request on each line, and its answer.

The kernel ends it when a request takes too long. It imports nothing of ours, so it starts quickly.
"""

import json
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape

from math_core import LatexError, LatexToMathML

MOST_MEMORY_BYTES = 512 << 20


def _formula(display: bool) -> Callable[[str], str]:
    return partial(LatexToMathML(fancy_error=False).convert_with_local_state, displaystyle=display)


def _code(language: str) -> Callable[[str], str]:
    from pygments import formatters, highlight, lexers, util

    try:
        lexer = lexers.get_lexer_by_name(language, stripnl=False)
    except util.ClassNotFound:
        return escape
    return lambda code: highlight(code, lexer, formatters.HtmlFormatter(nowrap=True))


def serve(most_seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit, and there the time bounds the memory.
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    print(flush=True)
    for line in sys.stdin:
        kind, option, source = json.loads(line)
        start = time.process_time()
        convert = _formula(option) if kind == "formula" else _code(option)
        signal.setitimer(signal.ITIMER_PROF, most_seconds)
        try:
            html, error = convert(source), None
        except LatexError as fault:
            html, error = "", str(fault)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps([html, error, 1000 * (time.process_time() - start)]), flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
