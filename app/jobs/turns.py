"""One run of a job, and when the next is due. Both dispatchers run every job through here."""

import logging
from dataclasses import dataclass, replace

from app.core.database import is_outage
from app.jobs import Context, Job, troubles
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
    is_suspect: bool = False
    """It has raised, or a process left it unfinished, and it has made no progress since."""

    @property
    def topic(self) -> str:
        return self.job.topic(self.key)

    def run(self, context: Context) -> "Turn | None":
        """Gives the job's next turn, or None once it has finished."""
        try:
            seconds = (
                self._watched(context) if self.is_suspect else self.job.work(context, self.key)
            )
        except SandboxDown:  # The pool has logged it, and it says nothing of this job.
            return replace(self, after_seconds=_SANDBOX_AWAY_SECONDS)
        except Exception:  # A disk may be full for a while, and the work must not be dropped.
            log.exception("%s failed; trying again", self.topic)
            pause = min(0.05 * 4.0 ** min(self.failures, 9), _LONGEST_PAUSE_SECONDS)
            return replace(self, failures=self.failures + 1, after_seconds=pause, is_suspect=True)
        if seconds is None:
            return None
        # A job that only waits, as for the lease of a process that died, has proved nothing.
        is_suspect = self.is_suspect and seconds > 0
        return replace(self, failures=0, after_seconds=seconds, is_suspect=is_suspect)

    def _watched(self, context: Context) -> float | None:
        job, key, database = self.job, self.key, context.database
        with troubles.started(database, job, key) as step:
            if step == "stop":
                log.error("%s is stopped until it is started again at /admin/status", self.topic)
                return None
            try:
                seconds = (job.work if step == "work" else self._give_up)(context, key)
            except Exception as error:
                is_its_own = not (isinstance(error, SandboxDown) or is_outage(error))
                troubles.ended(database, job, key, errors=int(is_its_own))
                raise
            (troubles.ended if seconds else troubles.cleared)(database, job, key)
        return seconds

    def _give_up(self, context: Context, key: str) -> float | None:
        assert self.job.give_up
        log.error("Giving up on %s, which keeps raising or ending its process", self.topic)
        with context.database.write() as session:
            self.job.give_up(session, context.dispatcher, key)
        return None
