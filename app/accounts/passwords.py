"""Argon2 password hashes."""

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.core.errors import N_, Refusal

T = TypeVar("T")

MIN_LENGTH = 8
MAX_LENGTH = 256

_hasher = PasswordHasher()
# A hash takes 64 MiB and a tenth of a second of CPU, and a whole class signs in at once.
_threads = ThreadPoolExecutor(2, thread_name_prefix="passwords")


async def in_turn(work: Callable[[], T]) -> T:
    """Runs work that hashes a password, without tying up the threads that serve pages."""
    return await asyncio.wrap_future(_threads.submit(work))


def hash_new(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        message = N_("A password has %(min)s to %(max)s characters.")
        raise Refusal(422, "bad-password", message, min=MIN_LENGTH, max=MAX_LENGTH)
    return _hasher.hash(_bytes(password))


def matches(password: str, password_hash: str | None) -> bool:
    if password_hash is None:
        _hasher.hash(_bytes(password))  # An unknown name takes as long as a wrong password.
        return False
    try:
        return _hasher.verify(password_hash, _bytes(password))
    except VerificationError:
        return False


def _bytes(password: str) -> bytes:
    # Keyboards differ on whether "ş" is one code point or two.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
