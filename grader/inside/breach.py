"""How a rule was broken."""

from dataclasses import dataclass, field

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
    params: dict[str, object] = field(default_factory=dict)

    @classmethod
    def at(cls, kind: str, call: str, line: int | None, **params: object) -> "Breach":
        difference = display.message(differs(kind, **params))
        shown: Json = {"call": call, "arguments": [], "difference": difference}
        return cls(kind, shown | {"line": line or None}, params=params)

    @property
    def problem(self) -> Json:
        """What the report says of one that names no mistake."""
        why = display.message(differs(self.kind, **self.params))
        return {"message": why, "line": (self.evidence or {}).get("line")}
