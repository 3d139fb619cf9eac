"""Decides whose job may have a process's next free slot. Both dispatchers ask here.

Each lane is a line of owners. A dispatcher goes through `open_lanes`, starts the oldest job of the
first owner who is not among the `sated`, and sends that owner to the back of the line.
"""

from collections import Counter
from typing import Literal, get_args

Lane = Literal["live", "spare", "drawing", "network"]
"""A learner waits for `live` work. `spare` work, such as publishing, is in the background. So is
`drawing`, which has its own lane because a learner's code decides how long it takes. `network` work
waits on other hosts, and takes no slot."""
LANES: tuple[Lane, ...] = get_args(Lane)
BACKGROUND: tuple[Lane, ...] = ("spare", "drawing")
SANDBOXED: tuple[Lane, ...] = ("live", *BACKGROUND)

Owner = str | None
"""Whom a job's slot is counted against, such as `person:7`. None sets no limit."""

NETWORK_PLACES = 4
PATIENCE_STARTS = 8
"""A background lane that has no slot lets so many other jobs start, and then goes first."""


class Shares:
    """Not thread-safe."""

    def __init__(self, slots: int) -> None:
        self.running: Counter[Lane] = Counter()
        self._slots = slots
        self._half = max(slots // 2, 1)
        # Of three slots the background may have two, or one drawing would hold up publishing.
        self._background = 2 if slots == 3 else self._half
        self._held: Counter[str] = Counter()
        self._passed_over: Counter[Lane] = Counter()

    def open_lanes(self) -> list[Lane]:
        """Those that may start a job now, in the order to try them."""
        network: list[Lane] = ["network"] if self.running["network"] < NETWORK_PLACES else []
        if not self._free_slots():
            return network
        background = sorted(filter(self._has_room, BACKGROUND), key=lambda n: -self._passed_over[n])
        overdue = list(filter(self._is_overdue, background))
        return [*overdue, "live", *(lane for lane in background if lane not in overdue), *network]

    def sated(self) -> list[str]:
        """The owners who may not start another job now."""
        # The last free slot is kept for someone who has none, so two owners cannot fill a process.
        most = self._half if self._free_slots() > 1 else 1
        return [owner for owner, held in self._held.items() if held >= most]

    def start(self, lane: Lane, owner: Owner) -> None:
        self.running[lane] += 1
        if lane in SANDBOXED:
            self._passed_over.update(BACKGROUND)
            self._passed_over[lane] = 0
        if owner:
            self._held += Counter([owner])

    def finish(self, lane: Lane, owner: Owner) -> None:
        self.running[lane] -= 1
        if owner:
            self._held -= Counter([owner])

    def _free_slots(self) -> int:
        return self._slots - sum(self.running[lane] for lane in SANDBOXED)

    def _has_room(self, lane: Lane) -> bool:
        # Drawings leave one of the background's slots, so that publishing need not wait for them.
        most = max(self._background - 1, 1) if lane == "drawing" else self._half
        together = sum(self.running[each] for each in BACKGROUND)
        return self.running[lane] < most and together < self._background

    def _is_overdue(self, lane: Lane) -> bool:
        return not self.running[lane] and self._passed_over[lane] >= PATIENCE_STARTS
