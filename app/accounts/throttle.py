"""Slows the guessing of passwords. It counts by account, as a class shares one address."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from app.accounts.register import fold
from app.credentials import digest
from app.errors import N_, Refusal

LIMIT = RateLimitItemPerMinute(10, 5)


class Throttle:
    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def count_try(self, username: str) -> None:
        """Call before the password is checked, so that parallel guesses count too."""
        key = _key(username)
        if not self._limiter.hit(LIMIT, key):
            reset_time = self._limiter.get_window_stats(LIMIT, key).reset_time
            seconds = max(1, math.ceil(reset_time - time.time()))
            raise Refusal(
                429,
                "too-many-sign-ins",
                N_("Too many wrong passwords for this account. Try again in %(seconds)s s."),
                headers={"Retry-After": str(seconds)},
                seconds=seconds,
            )

    def forgive(self, username: str) -> None:
        self._limiter.clear(LIMIT, _key(username))


def _key(username: str) -> str:
    return digest(fold(username))  # Of one size, however long a name is sent.
