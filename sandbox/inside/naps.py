"""`time.sleep` for a solution. Others wait for its slot, so only short sleeps are really slept."""

import time
from collections.abc import Callable
from typing import Any

REAL_SECONDS = 1.0
_sleep = time.sleep


class Naps:
    def __init__(self, overslept: Callable[[], None]) -> None:
        self.seconds_left = 0.0
        self._overslept = overslept
        self._real_seconds_left = REAL_SECONDS
        self._skipped_seconds = 0.0
        vars(time)["sleep"] = self._sleep
        for name in ("time", "monotonic", "perf_counter"):
            vars(time)[name] = self._moved_on(getattr(time, name), float)
            vars(time)[f"{name}_ns"] = self._moved_on(getattr(time, f"{name}_ns"), _nanoseconds)

    def _sleep(self, seconds: float) -> None:
        if seconds > self.seconds_left:
            self._overslept()
        real = min(seconds, self._real_seconds_left)
        _sleep(real)
        self.seconds_left -= seconds
        self._real_seconds_left -= real
        self._skipped_seconds += seconds - real

    def _moved_on(self, clock: Callable[[], Any], unit: Callable[[float], Any]) -> Any:
        return lambda: clock() + unit(self._skipped_seconds)


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)
