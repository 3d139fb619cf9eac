"""The order in which to take the bundled exercises."""

import tomllib
from functools import cache

from grader.exercise import BUNDLED
from grader.manifest import Slug, Words
from grader.model import Model


class Track(Model):
    id: Slug
    title: Words
    summary: Words
    exercises: list[Slug]


@cache
def bundled_tracks() -> list[Track]:
    content = tomllib.loads((BUNDLED / "tracks.toml").read_text("utf-8"))
    return [Track.model_validate(track) for track in content["tracks"]]
