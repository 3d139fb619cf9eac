"""Combines wrong solutions: edits to different lines of the reference compose."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

MOST_COMBINED = 3
MOST_COMBINATIONS = 400


class Hunk(NamedTuple):
    """Replaces the reference's lines [start, end)."""

    start: int
    end: int
    lines: list[str]


class Wrong(NamedTuple):
    id: str
    file: str
    source: str


def hunks(reference: str, wrong: str) -> list[Hunk]:
    lines = wrong.rstrip().splitlines()
    matcher = SequenceMatcher(None, reference.rstrip().splitlines(), lines, autojunk=False)
    return [
        Hunk(start, end, lines[first:last])
        for tag, start, end, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def combined(
    reference: str, wrongs: dict[Wrong, set[str]]
) -> Iterator[tuple[tuple[Wrong, ...], str]]:
    """Pairs, then triples, of wrong solutions, each with the source that makes all their edits.

    `wrongs` has the functions that each gets wrong. Functions are diagnosed one by one, so only
    those that share a function are worth combining.
    """
    edits = {wrong: hunks(reference, wrong.source) for wrong in wrongs}
    groups = chain.from_iterable(combinations(wrongs, n) for n in range(2, MOST_COMBINED + 1))
    related = (group for group in groups if set.intersection(*map(wrongs.__getitem__, group)))
    merged = ((group, sorted(h for wrong in group for h in edits[wrong])) for group in related)
    composable = ((group, _apply(reference, all)) for group, all in merged if _disjoint(all))
    return islice(composable, MOST_COMBINATIONS)


def _disjoint(ordered: list[Hunk]) -> bool:
    return all(one.end <= other.start and one[:2] != other[:2] for one, other in pairwise(ordered))


def _apply(reference: str, ordered: list[Hunk]) -> str:
    lines = reference.splitlines()
    for hunk in reversed(ordered):
        lines[hunk.start : hunk.end] = hunk.lines
    return "\n".join(lines)
