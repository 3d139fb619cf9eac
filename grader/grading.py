"""Grades submissions. The one door from trusted code to the sandbox."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from pydantic import ValidationError

from grader.exercise import Exercise, ExerciseError
from grader.text import normalize
from grader.verdict import Verdict
from sandbox.errors import SandboxFault
from sandbox.inside.remote import WALL_SECONDS_PER_CPU_SECOND
from sandbox.pool import BackendName, open_sandbox

MAX_SOURCE_BYTES = 128 * 1024
TOO_LONG = Verdict.unreadable("too-long", kib=str(MAX_SOURCE_BYTES >> 10))
MAX_VERDICT_BYTES = 2 * 2**20
# What an exercise's own code may use for a job, beside the submission's limit.
CHECKS_CPU_SECONDS = 20
PREPARED_EXERCISES = 256

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ceiling:
    """The most that an exercise may give a submission."""

    cpu_seconds: int = 30
    memory_mib: int = 2048


class Grader:
    """Thread-safe. Raises SandboxUnavailable if this host cannot run code confined."""

    def __init__(
        self,
        backend: BackendName = "auto",
        *,
        slots: int | None = None,
        base_image: str | None = None,
        ceiling: Ceiling | None = None,
        progress: Callable[[str], None] = log.info,
    ) -> None:
        self._ceiling = ceiling or Ceiling()
        self.sandbox = open_sandbox(
            backend,
            modules=["grader.kit", "grader.inside"],
            slots=slots,
            base_image=base_image,
            memory_mib=self._ceiling.memory_mib,
            progress=progress,
        )
        self.backend = self.sandbox.backend
        self.slots = self.sandbox.slots
        self._prepared: OrderedDict[str, _Prepared] = OrderedDict()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()

    def prepare(self, exercise: Exercise) -> bytes:
        """Studies this version of the exercise, once. Raises ExerciseError or SandboxFault.

        The bytes mean something only inside the sandbox, and are never opened out here.
        """
        with self._lock:
            prepared = self._prepared.setdefault(exercise.version, _Prepared())
            self._prepared.move_to_end(exercise.version)
            if len(self._prepared) > PREPARED_EXERCISES:
                self._prepared.popitem(last=False)
        with prepared.lock:
            if prepared.content is None:
                prepared.content = self._study(exercise)
            return prepared.content

    def grade(self, exercise: Exercise, code: str) -> Verdict:
        """Never raises: a fault of ours or of the exercise comes back as status `internal`."""
        if len(code.encode("utf-8", "replace")) > MAX_SOURCE_BYTES:
            return TOO_LONG
        try:
            limits = self._limits(exercise)
            job = {"prepared": self.prepare(exercise), "source": normalize(code), "limits": limits}
            return _verdict(self._run("grade", job, limits["cpu_seconds"]), exercise)
        except (SandboxFault, ExerciseError) as fault:
            return Verdict.our_fault(str(fault))

    def _limits(self, exercise: Exercise) -> dict[str, int]:
        limits = exercise.manifest.limits
        return {
            "cpu_seconds": min(limits.cpu_seconds, self._ceiling.cpu_seconds),
            "memory_mib": min(limits.memory_mib, self._ceiling.memory_mib),
        }

    def _study(self, exercise: Exercise) -> bytes:
        limits = self._limits(exercise)
        settings = exercise.manifest.model_dump(include={"functions", "rules", "tolerance"})
        job = {
            "settings": {**settings, "limits": limits, "seed": exercise.seed},
            "checks": exercise.files["checks.py"],
            "solution": exercise.files["solution.py"],
            "wrongs": [
                (id, file, source)
                for id, mistake in exercise.mistakes.items()
                if id not in exercise.RULE_IDS
                for file, source in mistake.solutions.items()
            ],
        }
        match self._run("prepare", job, 2 * limits["cpu_seconds"]):
            case {"prepared": bytes(prepared)}:
                return prepared
            case {"unsound": str(cause)}:
                raise ExerciseError(cause)
        raise ExerciseError("checks.py: it interfered with the grader")

    def _run(self, job_name: str, job: dict[str, Any], solution_seconds: int) -> Any:
        entry = f"grader.inside.{job_name}:run"
        cpu_seconds = CHECKS_CPU_SECONDS + solution_seconds
        wall_seconds = 2 * CHECKS_CPU_SECONDS + solution_seconds * WALL_SECONDS_PER_CPU_SECOND
        return self.sandbox.run(entry, job, cpu_seconds, wall_seconds)


class _Prepared:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.content: bytes | None = None


def _verdict(result: object, exercise: Exercise) -> Verdict:
    if not isinstance(result, bytes) or len(result) > MAX_VERDICT_BYTES:
        raise ExerciseError("checks.py: the verdict is too large, or is not one")
    try:
        verdict = Verdict.model_validate_json(result)
    except ValidationError as error:
        raise ExerciseError(f"checks.py: the verdict is not valid: {error}") from error
    if verdict.status == "internal":
        raise ExerciseError(verdict.fault)
    for finding in verdict.mistakes:
        if finding.id not in exercise.mistakes:
            raise ExerciseError(f"checks.py: names {finding.id}, which mistakes/ does not explain")
    return verdict
