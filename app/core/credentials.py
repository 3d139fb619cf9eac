"""Random secrets, and the form in which the database keeps them."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    # A fast hash is enough: unlike a password, 256 random bits cannot be guessed.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
