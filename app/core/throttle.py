"""Rate limits on the ways in. They are counted in the database, so every process shares them."""

import math
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from app.core.credentials import digest
from app.core.errors import N_, Refusal
from app.core.text import fold_name
from app.models.base import now
from app.models.people import Tally


@dataclass(frozen=True)
class Limit:
    code: str
    tries: int
    period: timedelta
    message: str

    def count(self, session: Session, who: str) -> None:
        """Commit this before the try, so that parallel tries count too. Raises Refusal."""
        moment, key = now(), self._key(who)
        session.execute(delete(Tally).where(Tally.expires_at <= moment))
        tally = session.get(Tally, key, with_for_update=True)
        if tally is None:
            session.add(Tally(key=key, tries=1, expires_at=moment + self.period))
        elif tally.tries < self.tries:
            tally.tries += 1
        else:
            seconds = math.ceil((tally.expires_at - moment).total_seconds())
            headers = {"Retry-After": str(seconds)}
            raise Refusal(429, self.code, self.message, headers=headers, seconds=seconds)

    def forgive(self, session: Session, who: str) -> None:
        session.execute(delete(Tally).filter_by(key=self._key(who)))

    def _key(self, who: str) -> str:
        return digest(f"{self.code} {fold_name(who)}")  # Of one size, however long a name is sent.


# Counted by username: a class shares one IP address, and would use up each other's tries.
PASSWORDS = Limit(
    "too-many-sign-ins",
    10,
    timedelta(minutes=5),
    N_("Too many wrong passwords for this account. Try again in %(seconds)s s."),
)
# By address, with room for a full lecture hall.
SIGN_UPS = Limit(
    "too-many-sign-ups",
    500,
    timedelta(hours=1),
    N_("Too many sign-ups from this network. Try again in %(seconds)s s."),
)
# By address, which a class shares. So good links still work past the limit, or one learner's wrong
# links would lock everyone out.
WRONG_RESET_LINKS = Limit(
    "too-many-wrong-links",
    20,
    timedelta(minutes=5),
    N_("Too many wrong links from this network. Try again in %(seconds)s s."),
)
