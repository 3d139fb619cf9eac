"""What a token may be allowed to do."""

from collections.abc import Iterable
from typing import Literal, get_args

from app.core.errors import N_, Refusal

Scope = Literal[
    "exercises:read",
    "exercises:write",
    "courses:read",
    "courses:write",
    "members:read",
    "members:write",
    "submissions:read",
    "submissions:write",
    "grades:read",
    "grades:write",
    "sign-in",
    "admin",
]
ALL: tuple[Scope, ...] = get_args(Scope)
TEACHING = tuple(scope for scope in ALL if scope != "admin")
"""Together, what an instructor can do."""


def allow(held: Iterable[str], needed: str) -> bool:
    """`admin` includes every scope, and writing includes reading, as a write answers with it."""
    return not {"admin", needed, needed.replace(":read", ":write")}.isdisjoint(held)


def require(held: list[str], *needed: str) -> None:
    """Raises Refusal."""
    if missing := " ".join(scope for scope in needed if not allow(held, scope)):
        challenge = {"WWW-Authenticate": f'Bearer error="insufficient_scope", scope="{missing}"'}
        message = N_("This token lacks a scope: %(scopes)s.")
        raise Refusal(403, "missing-scope", message, headers=challenge, scopes=missing)
