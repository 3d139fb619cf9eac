"""Work that outlives a request. Rows are the truth; a job is only a nudge to look at one.

So a job must be safe to repeat, in two processes at once too, and must say how to find the rows
that still need it. Any dispatcher can then run it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import Literal, Protocol, get_args

from sqlalchemy.orm import Session

import app
from app.catalogue import Catalogue
from app.database import Database
from app.settings import Settings
from grader.grading import Grader

Lane = Literal["live", "spare", "network"]
"""Someone is waiting for `live` work. `spare` work takes only slots that it leaves, and at most
half of them. `network` work waits on other hosts, and takes no slot."""


LANES: tuple[Lane, ...] = get_args(Lane)


@dataclass(frozen=True)
class Load:
    waiting: dict[Lane, int]
    running: dict[Lane, int]
    workers: int


class Dispatcher(Protocol):
    def enqueue(self, session: Session, job: "Job", key: str | int, rank: int = 0) -> None:
        """Runs `job` on `key` soon after `session` commits. Lower ranks go first."""

    async def wait(
        self, job: "Job", key: str | int, done: Callable[[Session], object], seconds: float
    ) -> None:
        """Returns once `done` is true or time is up. It is asked at once, and after each run."""

    def load(self) -> Load:
        """The jobs that are due, and the processes that can run them."""

    def close(self) -> None:
        """Finishes the work under way. The rest stays pending, and its waiters return."""


@dataclass(frozen=True)
class Context:
    database: Database
    catalogue: Catalogue
    grader: Grader
    dispatcher: Dispatcher
    settings: Settings


Work = Callable[[Context, str], float | None]
"""Gives None when it has finished, or else the seconds until it should run again."""
Pending = Callable[[Session], Iterable[str | int]]


@dataclass(frozen=True)
class Job:
    name: str
    lane: Lane
    work: Work
    pending: Pending

    def topic(self, key: str | int) -> str:
        return f"{self.name}:{key}"


def places(slots: int) -> dict[Lane, int]:
    """How many jobs of each lane one process runs at once."""
    return {"live": slots, "spare": max(slots // 2, 1), "network": 4}


def pause_seconds(failures: int) -> float:
    return min(0.05 * 4.0 ** min(failures, 9), 30)


def job(lane: Lane, pending: Pending) -> Callable[[Work], Job]:
    """Makes a module's function a job. If it raises, it is tried again."""
    return lambda work: Job(work.__name__, lane, work, pending)


@cache
def all_jobs() -> dict[str, Job]:
    names = (module.name for module in walk_packages(app.__path__, "app."))
    modules = (import_module(n) for n in names if n.split(".")[1] not in ("web", "cli", "__main__"))
    return {v.name: v for module in modules for v in vars(module).values() if isinstance(v, Job)}
