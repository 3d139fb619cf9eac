"""The sharing of slots, at every size. test_fairness.py shows that the dispatchers keep to it."""

import random
from collections import Counter

import pytest

from app.jobs.shares import SANDBOXED, Shares


@pytest.mark.parametrize("slots", range(1, 11))
def test_two_owners_neither_hold_most_of_the_slots_nor_fill_them(slots):
    shares, running, chance = Shares(slots), [], random.Random(slots)
    for _ in range(1000):
        lane, owner = chance.choice(SANDBOXED), chance.choice("ab")
        if lane in shares.open_lanes() and owner not in shares.sated():
            shares.start(lane, owner)
            running.append((lane, owner))
        elif running and chance.random() < 0.2:
            shares.finish(*running.pop(chance.randrange(len(running))))
        held = Counter(owner for _, owner in running)
        assert max(held.values(), default=0) <= max(slots // 2, 1)
        assert len(running) < slots or slots < 3


@pytest.mark.parametrize("slots", range(1, 11))
def test_when_every_lane_is_endless_each_moves_and_live_work_has_most(slots):
    shares, running, started = Shares(slots), [], Counter()
    for _ in range(1000):
        if len(running) == slots:
            shares.finish(running.pop(0), None)
        lane = shares.open_lanes()[0]
        shares.start(lane, None)
        running.append(lane)
        started[lane] += 1
    assert min(started["spare"], started["drawing"]) > 50
    assert started["live"] > 750
