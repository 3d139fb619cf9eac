"""The loop rule's last witness, for code that works only with statements that could hide a loop.

The kernel counts the solution's CPU time, and the solution cannot change that count. A step of
Python for each row takes many times as long as the reference does.
"""

import time
from collections.abc import Sequence

from grader.inside.cases import Case, Solution
from grader.inside.loop_rule import LoopRule
from grader.inside.probes import Probe
from grader.inside.replays import replay
from sandbox.inside.remote import Remote
from sandbox.inside.reply import UNWATCHED, Watch

# Vectorised answers that are linear in the rows take up to about five times.
MOST_TIMES_THE_REFERENCE = 8
# A call costs this much however little it does.
_CALL_SECONDS = 0.0004
# Long enough to measure. In longer calls, quadratic work would dwarf a loop's own steps.
_ENOUGH_SECONDS = 0.0001
_FEWEST_ROWS, _MOST_ROWS = 64, 4096
# The first call of a try finds the processor's caches cold.
_CALLS_A_TRY = 4
# Other work on the host can only slow a call down, so one quick try clears it.
_TRIES = 6


def is_quick(probe: Probe, rule: LoopRule, reference: Solution, remote: Remote, seed: int) -> bool:
    """`seed` must be one that the solution could not have prepared its answers for."""
    n = _FEWEST_ROWS
    while n < _MOST_ROWS and _seconds(reference, probe.run(reference, n)) < _ENOUGH_SECONDS:
        n *= 2
    for first in range(seed, seed + _TRIES * _CALLS_A_TRY, _CALLS_A_TRY):
        seeds = range(first, first + _CALLS_A_TRY)
        calls = [case for each in seeds for case in probe.run(reference, n, seed=each)]
        allowed = MOST_TIMES_THE_REFERENCE * _seconds(reference, calls) + _CALL_SECONDS * len(calls)
        start = remote.exact_cpu_seconds()
        replies = replay(remote, calls, Watch(self_checks=False))
        used = remote.exact_cpu_seconds() - start
        rule.judge(replies, calls, probe.script(n))
        if used <= allowed:
            return True
    return False


def _seconds(reference: Solution, calls: Sequence[Case]) -> float:
    """The quicker of two, since the first pays for memory that is new to this process."""
    seconds = []
    for _ in range(2):
        start = time.thread_time()  # Under a CPU limit, the process's clock moves only in ticks.
        replay(reference, calls, UNWATCHED)
        seconds.append(time.thread_time() - start)
    return min(seconds)
