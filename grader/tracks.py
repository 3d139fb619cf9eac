"""What spans the bundled exercises: the order to take them in, and their shared mistakes."""

import tomllib
from functools import cache

from pydantic import TypeAdapter

from grader.exercise import BUNDLED
from grader.manifest import Slug, Words
from grader.model import Model
from grader.text import Text


class Track(Model):
    id: Slug
    title: Words
    summary: Words
    exercises: list[Slug]


@cache
def bundled_tracks() -> list[Track]:
    content = tomllib.loads((BUNDLED / "tracks.toml").read_text("utf-8"))
    return [Track.model_validate(track) for track in content["tracks"]]


@cache
def general_titles() -> dict[str, Text]:
    """By a mistake's id, where each exercise words that mistake in its own way."""
    content = tomllib.loads((BUNDLED / "mistakes.toml").read_text("utf-8"))
    return TypeAdapter(dict[Slug, Words]).validate_python(content)
