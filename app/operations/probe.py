"""Asks the sandbox whether it works. Its idle slots may have died unnoticed, so it tries one."""

import threading
import time

from sandbox.errors import SandboxFault
from sandbox.pool import Sandbox

SECONDS = 1
"""How long an answer is waited for, and how long it is then kept."""


class Probe:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._lock = threading.Lock()
        self._works = True
        self._fresh_until = 0.0

    def works(self) -> bool:
        """A busy sandbox is not a broken one: while no slot is free, the last answer stands."""
        if time.monotonic() > self._fresh_until and self._lock.acquire(blocking=False):
            trial = threading.Thread(target=self._try, name="probe", daemon=True)
            trial.start()
            trial.join(SECONDS)
        return self._works

    def _try(self) -> None:
        try:
            # Any function of two arguments will do.
            self._sandbox.run("operator:is_", None, cpu_seconds=1)
            self._works = True
        except SandboxFault:
            self._works = False
        finally:
            self._fresh_until = time.monotonic() + SECONDS
            self._lock.release()
