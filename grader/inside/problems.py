"""Why a submission could not be graded to the end, in terms of its own lines."""

import re
import unicodedata
from difflib import get_close_matches
from typing import Any

from grader.inside.difference import Difference
from grader.inside.display import Json, message
from grader.inside.session import describe_raised
from sandbox.inside.remote import Ended, Raised

_PLAIN_TWINS = {
    "-": "\u2212\u2013\u2014\u2010\u2011",
    '"': "\u201c\u201d\u201e",
    "'": "\u2018\u2019\u00b4",
    "*": "\u00d7\u00b7\u2217",
    "...": "\u2026",
}


def failed_to_load(error: Raised, source: str) -> Json:
    is_syntax = [function for _, function in error.frames] in ([""], [])
    found = _syntax(error) if is_syntax else describe_raised(error)
    if error.kind == "SystemExit":
        found = Difference("exits")
    lines = source.split("\n")
    traceback = [
        {"line": line, "function": function, "source": lines[line - 1][:300]}
        for line, function in error.frames
        if line <= len(lines)
    ]
    return {"message": message(found), "line": error.line, "traceback": traceback}


def missing_function(name: str, defined: list[str]) -> Json:
    by_folded = {other.casefold(): other for other in defined}
    if close := get_close_matches(name.casefold(), by_folded, 1, 0.55):
        found = Difference("misspelt-function", {"name": name, "found": by_folded[close[0]]})
    else:
        found = Difference("missing-function", {"name": name})
    return {"message": message(found)}


def ended_early(ended: Ended, limits: dict[str, Any], hidden: bool) -> Json:
    params = {name: str(limit) for name, limit in limits.items()}
    params["detail"] = "" if hidden or not ended.detail else f" ({ended.detail})"
    line = None if hidden else ended.line
    return {"message": message(Difference(f"ended-{ended.cause}", params)), "line": line}


def _syntax(error: Raised) -> Difference:
    if error.kind == "TabError":
        return Difference("tabs")
    if stray := re.match(
        r"invalid .*character.* \(?U\+(10[0-9A-F]{4}|[0-9A-F]{4,5})\b", error.message
    ):
        character = chr(int(stray[1], 16))
        params = {"name": f"U+{stray[1]} {unicodedata.name(character, '')}".strip()}
        if not character.isprintable():
            return Difference("invisible-character", params)
        params["character"] = character
        for plain, twins in _PLAIN_TWINS.items():
            if character in twins:
                return Difference("lookalike-character", {**params, "plain": plain})
        return Difference("stray-character", params)
    return Difference("syntax", {"kind": error.kind, "message": error.message})
