"""One run of a job, and when the next is due. Both dispatchers run every job through here."""

import logging
from dataclasses import dataclass, replace

from app.jobs import Context, Job
from app.jobs.shares import Owner
from sandbox.errors import SandboxDown

_SANDBOX_AWAY_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    job: Job
    key: str
    owner: Owner
    failures: int = 0
    """How many turns in a row have raised before this one."""
    after_seconds: float = 0

    @property
    def topic(self) -> str:
        return self.job.topic(self.key)

    def run(self, context: Context) -> "Turn | None":
        """Gives the job's next turn, or None once it has finished."""
        try:
            seconds = self.job.work(context, self.key)
        except SandboxDown:  # The pool has logged it, and it says nothing of this job.
            return replace(self, after_seconds=_SANDBOX_AWAY_SECONDS)
        except Exception:  # A disk may be full for a while, and the work must not be dropped.
            log.exception("%s failed; trying again", self.topic)
            pause = min(0.05 * 4.0 ** min(self.failures, 9), _LONGEST_PAUSE_SECONDS)
            return replace(self, failures=self.failures + 1, after_seconds=pause)
        return None if seconds is None else replace(self, failures=0, after_seconds=seconds)
