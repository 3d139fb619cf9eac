"""Work that outlives a request. Rows are the truth; a job is only a nudge to look at one.

So a job must be safe to repeat, in two processes at once too, and must say how to find the rows
that still need it. Any dispatcher can then run it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import Protocol

from sqlalchemy.orm import Session

import app
from app.catalogue import Catalogue
from app.database import Database
from app.settings import Settings
from app.shares import Lane, Owner
from grader.grading import Grader


@dataclass(frozen=True)
class Load:
    waiting: dict[Lane, int]
    running: dict[Lane, int]
    workers: int


class Dispatcher(Protocol):
    def enqueue(self, session: Session, job: "Job", key: str | int) -> None:
        """Runs `job` on `key` soon after `session` commits."""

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
FindOwner = Callable[[Session, str], Owner]
"""Asked at each enqueuing. `Session.get` costs no query while the caller holds the row."""


def nobody(session: Session, key: str) -> Owner:
    return None


@dataclass(frozen=True)
class Job:
    name: str
    lane: Lane
    work: Work
    pending: Pending
    owner: FindOwner = nobody

    def topic(self, key: str | int) -> str:
        return f"{self.name}:{key}"


def pause_seconds(failures: int) -> float:
    return min(0.05 * 4.0 ** min(failures, 9), 30)


def job(lane: Lane, pending: Pending, owner: FindOwner = nobody) -> Callable[[Work], Job]:
    """Makes a module's function a job. If it raises, it is tried again."""
    return lambda work: Job(work.__name__, lane, work, pending, owner)


@cache
def all_jobs() -> dict[str, Job]:
    names = (module.name for module in walk_packages(app.__path__, "app."))
    modules = (import_module(n) for n in names if n.split(".")[1] not in ("web", "cli", "__main__"))
    return {v.name: v for module in modules for v in vars(module).values() if isinstance(v, Job)}
