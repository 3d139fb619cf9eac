"""`Idempotency-Key`, for every route that creates something."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.accounts import idempotency
from app.core.credentials import digest, new_secret
from app.models.tokens import ApiToken
from app.web.api.conventions import Caller

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="A repeat with the same key and body creates nothing, and answers the same.",
        examples=["order-7731"],
    ),
]


@dataclass
class Attempt:
    request: Request
    caller: ApiToken
    key: str | None

    def __call__(
        self, session: Session, body: BaseModel | None, create: Callable[[], object]
    ) -> str:
        """The id from `create`, now or the first time. Call it under `write_retrying`."""
        return idempotency.once(session, self.caller.id, self.key, self._digest(body), create)

    def earlier(self, session: Session, body: BaseModel) -> str | None:
        return idempotency.earlier(session, self.caller.id, self.key, self._digest(body))

    def secret(self) -> str:
        """One that a repeat arrives at again, though the database cannot tell it."""
        if self.key is None:
            return new_secret()
        bearer = self.request.headers["Authorization"].split()[-1]
        return hmac.new(bearer.encode(), self.key.encode(), "sha256").hexdigest()

    def _digest(self, body: BaseModel | None) -> str:
        return digest(ascii((self.request.url.path, body and body.model_dump())))


async def _attempt(request: Request, caller: Caller, key: Key = None) -> Attempt:
    """Async, or FastAPI would hand it to a thread."""
    return Attempt(request, caller, key)


Once = Annotated[Attempt, Depends(_attempt)]
