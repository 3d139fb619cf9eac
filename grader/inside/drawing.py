"""Draws an exercise's figures. Nothing here can change a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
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
        self._cases = list(cases)

    @cached_property
    def _replies(self) -> dict[bytes, Reply]:
        plain = (c for c in self._cases if not (c.has_objects or has_handle(c.reply.value)))
        return {encode((MODULE, c.name, c.args, c.kwargs)): c.reply for c in reversed([*plain])}

    def call(
        self, owner: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
    ) -> Reply:
        if reply := self._replies.get(encode((owner, name, args, kwargs))):
            return reply
        raise NotRecorded

    def contents(self, value: object) -> Reply:
        raise NotRecorded

    def read(self, owner: int, name: str) -> Reply:
        raise NotRecorded
