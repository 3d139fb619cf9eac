"""An exercise's checks and reference, loaded and ready to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

import numpy as np

from grader.inside.difference import Tolerance
from grader.inside.local import Local, raised_in
from grader.inside.session import Case, Check, Session, Unsound
from sandbox.inside.remote import Remote


class Suite:
    def __init__(self, settings: dict[str, Any], checks: CodeType, reference: CodeType) -> None:
        """`settings` is exercise.toml, with the seed added."""
        np.seterr(all="ignore")
        self.settings = settings
        self.tolerance = Tolerance(**settings["tolerance"])
        self._reference = reference
        self.namespace: dict[str, Any] = {"__name__": "builtins"}
        with blame(checks.co_filename):
            exec(checks, self.namespace)
        found = [item for item in self.namespace.values() if isinstance(item, Check)]
        self.shown = [check for check in found if not check.hidden]
        self.hidden = [check for check in found if check.hidden]
        if not self.shown:
            raise Unsound("checks.py: write at least one @check that is not hidden")

    def session(self, solution: Remote | Local) -> Session:
        with blame(self._reference.co_filename):
            reference = Local(self._reference)
        functions, seed = self.settings["functions"], self.settings["seed"]
        return Session(solution, reference, functions, self.tolerance, seed)

    def run(self, session: Session, check: Check) -> list[Case]:
        with blame("checks.py"):
            return session.run(check.name, check.function)


@contextmanager
def blame(file: str) -> Iterator[None]:
    """Turns an exception into Unsound, with its line in `file`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise Unsound.because(file, raised_in(file, error)) from None
