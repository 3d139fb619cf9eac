"""A learner's code as it is stored and run."""

import re

from app.core.errors import N_, Refusal
from grader.grading import MAX_SOURCE_BYTES
from grader.text import normalize


def checked_source(code: str) -> str:
    """`code` as it is stored and run. Raises Refusal."""
    code = normalize(code)
    if re.search("[\0\ud800-\udfff]", code):
        message = N_("The code is not text: it holds a NUL character or half a surrogate pair.")
        raise Refusal(422, "source-not-text", message)
    check_size(code.encode())
    return code


def check_size(source: bytes) -> None:
    if len(source) > MAX_SOURCE_BYTES:
        message = N_("The code is longer than the limit of %(kib)s KiB.")
        raise Refusal(413, "source-too-large", message, kib=MAX_SOURCE_BYTES // 1024)
