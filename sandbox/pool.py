"""A pool of warm slots behind one call: `run` a job, get its result."""

import logging
import os
import selectors
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Self

from sandbox.errors import SandboxDown, SandboxFault, SandboxUnavailable
from sandbox.inside.channel import WireError
from sandbox.kernel import KernelBackend
from sandbox.slot import Backend, Slot

BackendName = Literal["auto", "docker", "kernel"]
START_SECONDS = 120
# A slot ends its own job for using too much CPU time or for sleeping. Wall time only finds a slot
# that has frozen, so it leaves room for a host that is loaded this many times over.
WORST_SLOWDOWN = 40
# How long a job waits while no slot starts. So callers that try again at once do not spin.
PATIENCE_SECONDS = 2
HOW_TO_GET_ONE = (
    "Start Docker (Docker Desktop will do), or use Linux 5.13 or newer with Landlock switched on "
    "and libseccomp installed."
)
_BROKEN = (EOFError, OSError, WireError)

log = logging.getLogger(__name__)


class Sandbox:
    """Thread-safe. `open_sandbox` makes one."""

    def __init__(self, backend: Backend, slots: int) -> None:
        self.backend = backend.name
        self.slots = slots
        self.has_landlock = False
        self._versions = ""
        self._backend = backend
        self._changed = threading.Condition()
        self._idle: deque[Slot] = deque()
        self._deadlines: dict[Slot, float] = {}
        self._start_failure: str | None = None
        self._closed = threading.Event()
        self._replacer = ThreadPoolExecutor(slots, "sandbox-start")
        threading.Thread(target=self._enforce_deadlines, name="sandbox-watch", daemon=True).start()
        try:
            self._idle.append(self._start_slot())
        except SandboxFault as fault:
            self.close()
            raise SandboxUnavailable(str(fault)) from fault
        for _ in range(slots - 1):
            self._replacer.submit(self._add_slot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, entry: str, payload: object, cpu_seconds: int) -> Any:
        """Calls `module:function` with the payload and a `Remote`, in a new checks process.

        The limit is that process's. Raises SandboxFault if it gives no result, which is a
        SandboxDown if there was no slot to run it in.
        """
        from sandbox.inside.wire import decode, encode

        # A checks process cannot guess this, so it cannot leave an answer for the next job.
        nonce = os.urandom(16)
        job = encode((nonce, entry, payload, cpu_seconds))
        slot = self._take(cpu_seconds * WORST_SLOWDOWN)
        reusable = False
        try:
            slot.channel.send(job)
            match decode(slot.channel.receive()):
                case (bytes(echo), result, None, bool(reusable)) if echo == nonce:
                    return result
                case (bytes(echo), None, str(crash), False) if echo == nonce:
                    raise SandboxFault(crash)
            reusable = False
            raise SandboxFault("the checks process sent something other than its result")
        except _BROKEN as error:
            late = time.monotonic() > self._deadlines[slot]
            cause = "ran out of time" if late else "ended without a result"
            raise SandboxFault(f"the checks process {cause}") from error
        finally:
            self._release(slot, reusable)

    @property
    def identity(self) -> str:
        """Changes with the code that is sent into a slot, and with the slot's Python and NumPy."""
        return f"{self._backend.program.digest} {self._versions}"

    @property
    def is_down(self) -> bool:
        """Whether the latest slot to be started failed to."""
        return self._start_failure is not None

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
            for slot in self._deadlines:
                slot.kill()
        self._replacer.shutdown()
        while self._idle:
            self._idle.pop().close()
        self._backend.close()

    def _take(self, wall_seconds: float) -> Slot:
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        with self._changed:
            while not self._closed.is_set():
                if self._idle:
                    # The slot that has rested longest is the likeliest to have forked its pair.
                    slot = self._idle.popleft()
                    if _is_quiet(slot):
                        self._deadlines[slot] = time.monotonic() + wall_seconds
                        return slot
                    self._replacer.submit(self._add_slot, replacing=slot)
                elif self._deadlines or not self._start_failure:
                    self._changed.wait()
                elif time.monotonic() < give_up_at:
                    self._changed.wait(give_up_at - time.monotonic())
                else:
                    raise SandboxDown(self._start_failure)
        raise SandboxFault("the sandbox is closed")

    def _release(self, slot: Slot, reusable: bool) -> None:
        with self._changed:
            del self._deadlines[slot]
            self._changed.notify_all()
            if not self._closed.is_set():
                if reusable:
                    self._idle.append(slot)
                else:
                    self._replacer.submit(self._add_slot, replacing=slot)
                return
        slot.close()

    def _add_slot(self, replacing: Slot | None = None) -> None:
        if replacing:
            replacing.close()
        while not self._closed.is_set():
            try:
                slot = self._start_slot()
            except SandboxFault as fault:
                if self._closed.is_set():
                    return
                with self._changed:
                    if not self._start_failure:
                        log.warning("No sandbox slot starts; trying every second: %s", fault)
                    self._start_failure = str(fault)
                    self._changed.notify_all()
                self._closed.wait(1)
            else:
                with self._changed:
                    self._start_failure = None
                    self._idle.append(slot)
                    self._changed.notify_all()
                return

    def _start_slot(self) -> Slot:
        try:
            slot = self._backend.start_slot()
        except OSError as error:
            raise SandboxFault(f"Python did not start: {error}") from error
        with self._changed:
            self._deadlines[slot] = time.monotonic() + START_SECONDS
        try:
            rest = memoryview(self._backend.program.opening_message)
            while rest:
                rest = rest[slot.channel.write(rest) :]
            # It imports NumPy, which is slow. Here that overlaps with the slot's own start.
            from sandbox.inside.wire import decode

            self.has_landlock, self._versions = decode(slot.channel.receive())
        except _BROKEN as error:
            last_words = slot.close().strip().rpartition("\n")[2]
            raise SandboxFault(last_words or "the warm parent did not start") from error
        finally:
            with self._changed:
                del self._deadlines[slot]
        return slot

    def _enforce_deadlines(self) -> None:
        while not self._closed.wait(0.5):
            with self._changed:
                for slot, deadline in self._deadlines.items():
                    if time.monotonic() > deadline:
                        slot.kill()


def _is_quiet(slot: Slot) -> bool:
    """An idle slot with something to read has died, or its last job left words behind."""
    with selectors.DefaultSelector() as selector:
        selector.register(slot, selectors.EVENT_READ)
        return not selector.select(0)


def open_sandbox(
    backend: BackendName = "auto",
    *,
    modules: Sequence[str] = (),
    slots: int | None = None,
    base_image: str | None = None,
    memory_mib: int = 2048,
    progress: Callable[[str], None] = log.info,
) -> Sandbox:
    """Starts the named back end; `auto` tries Docker, then the kernel. Never runs unconfined.

    `modules` are sent into each slot, for jobs to name their entry points in.
    `memory_mib` is the most that any solution will be given.
    """

    def docker() -> Backend:
        from sandbox.docker import DockerBackend  # Its SDK is slow to import.

        return DockerBackend(modules, base_image, memory_mib, progress)

    def kernel() -> Backend:
        return KernelBackend(modules, memory_mib)

    backends = {"docker": docker, "kernel": kernel}
    reasons = []
    for name in backends if backend == "auto" else [backend]:
        try:
            return Sandbox(backends[name](), slots or usable_cores())
        except SandboxUnavailable as reason:
            reasons.append(f"The {name} sandbox is not available: {reason}.")
            log.info("%s", reasons[-1])
    raise SandboxUnavailable(" ".join([*reasons, HOW_TO_GET_ONE]))


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
