"""Finds the learner's own lines among the frames of NumPy and the sandbox."""

from traceback import walk_tb
from types import FrameType, TracebackType

SOURCE_NAME = "<your code>"


def current_line(frame: FrameType | None) -> int | None:
    while frame and frame.f_code.co_filename != SOURCE_NAME:
        frame = frame.f_back
    return frame.f_lineno if frame else None


def learner_frames(traceback: TracebackType | None) -> list[tuple[int, str]]:
    """Line and function, outermost first."""
    return [
        (line or 0, frame.f_code.co_name)
        for frame, line in walk_tb(traceback)
        if frame.f_code.co_filename == SOURCE_NAME
    ]
