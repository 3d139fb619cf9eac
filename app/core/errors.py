"""Errors that a person can act on, as opposed to bugs."""

from collections.abc import Mapping


class OperatorError(Exception):
    """Something on this host is in the way. The command line prints it without a traceback."""


class Refusal(Exception):
    """A request that we will not carry out.

    `code` is for programs. `message` is an English template for `params`; pages translate it.
    """

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        headers: Mapping[str, str] | None = None,
        **params: object,
    ) -> None:
        super().__init__(message % params)
        self.status = status
        self.code = code
        self.message = message
        self.headers = headers
        self.params = params


def N_(message: str) -> str:
    """Marks a message for Babel to extract. It is translated when shown."""
    return message
