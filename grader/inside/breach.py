"""How a rule was broken."""

from dataclasses import dataclass

from grader.inside import display
from grader.inside.difference import differs
from grader.inside.display import Json


@dataclass(frozen=True)
class Breach:
    kind: str
    """The code of its message."""
    evidence: Json | None
    """None if a hidden input showed it."""
    is_seen: bool = True
    """False if the rule could not be checked. That costs the same, but names no mistake."""

    @classmethod
    def at(cls, kind: str, call: str, line: int | None, **params: object) -> "Breach":
        difference = display.message(differs(kind, **params))
        shown: Json = {"call": call, "arguments": [], "difference": difference}
        return cls(kind, shown | {"line": line or None})
