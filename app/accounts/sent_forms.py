"""Lets a browser send a form again, by a double click or a reload, without doing anything twice.

A form is known by a key that is made of its content and is never stored. An answer may hold a
token or a one-time link, so it is kept encrypted under that key.
"""

import base64
import zlib
from datetime import timedelta

from cryptography.fernet import Fernet
from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from app.accounts import sign_ins
from app.core.credentials import digest
from app.models.base import now
from app.models.sent_forms import SentForm

ANSWER_LIFETIME = timedelta(minutes=30)
_DROP_ANSWERS = update(SentForm).where(SentForm.sealed_answer != b"").values(sealed_answer=b"")


def claim(session: Session, key: str) -> bool:
    """Whether the form is to be carried out. Call it under `Database.write_retrying`."""
    # By then the sign-in that sent it has ended.
    session.execute(delete(SentForm).where(SentForm.sent_at < now() - sign_ins.LIFETIME))
    session.execute(_DROP_ANSWERS.where(SentForm.sent_at < now() - ANSWER_LIFETIME))
    # A refusal changed nothing, and its cause may have passed.
    session.execute(delete(SentForm).filter_by(digest=digest(key), was_refused=True))
    if session.get(SentForm, digest(key)):
        return False
    session.add(SentForm(digest=digest(key)))
    return True


def keep(session: Session, key: str, answer: bytes, was_refused: bool) -> None:
    sealed = _cipher(key).encrypt(zlib.compress(answer))
    row = update(SentForm).filter_by(digest=digest(key))
    session.execute(row.values(sealed_answer=sealed, was_refused=was_refused))


def forget(session: Session, key: str) -> None:
    session.execute(delete(SentForm).filter_by(digest=digest(key)))


def drop_answers(session: Session) -> None:
    """Nobody can tell whom a sealed answer names, so an erasure drops them all."""
    session.execute(_DROP_ANSWERS)


def is_answered(session: Session, key: str) -> bool:
    row = session.get(SentForm, digest(key))
    return bool(row and row.sealed_answer is not None)


def answer_to(session: Session, key: str) -> bytes | None:
    row = session.get(SentForm, digest(key))
    if row and row.sealed_answer and now() - row.sent_at < ANSWER_LIFETIME:
        return zlib.decompress(_cipher(key).decrypt(row.sealed_answer))
    return None


def _cipher(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(digest(f"answer {key}"))))
