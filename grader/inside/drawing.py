"""Draws an exercise's figures. Nothing here can change a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from grader.inside.cases import Case
from grader.inside.display import Json
from grader.inside.session import Session, parameters_of
from sandbox.inside.objects import MODULE, has_handle
from sandbox.inside.reply import Reply, Watch
from sandbox.inside.wire import encode

MOST_FRAMES = 50


@dataclass(frozen=True)
class Drawing:
    function: Callable[..., Any]
    title: dict[str, str]

    @property
    def in_report(self) -> bool:
        return "solution" in parameters_of(self.function)

    def draw(self, session: Session) -> Json:
        name = self.function.__name__
        drawn = self.function(**session.begin(name, self.function))
        frames = [drawn] if isinstance(drawn, dict) else list(islice(drawn, MOST_FRAMES))
        return {"name": name, "title": self.title, "frames": frames}


class NotRecorded(BaseException):
    """The figure needs a call that the checks did not make."""


class Recording:
    """Answers from the shown cases, so that a figure of those needs no second process."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._cases = [case for case in cases if not case.has_objects]

    def call(
        self, owner: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
    ) -> Reply:
        wanted = encode((MODULE, name, args, kwargs))
        for case in self._cases:
            is_data = not has_handle(case.reply.value)
            if is_data and wanted == encode((owner, case.name, case.args, case.kwargs)):
                return case.reply
        raise NotRecorded

    def contents(self, value: object) -> Reply:
        raise NotRecorded

    def read(self, owner: int, name: str) -> Reply:
        raise NotRecorded
