import subprocess
import sys

from grader.exercise import Exercise, bundled
from grader.text import LANGUAGES
from grader.tracks import bundled_tracks


def test_every_exercise_is_sound_and_no_wrong_mutant_survives(grader):
    result = subprocess.run([sys.executable, "-m", "app", "check"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert [line.split()[1:3] for line in result.stdout.splitlines()] == [
        ["sound", slug] for slug in bundled()
    ]
    assert "no time for" not in result.stdout


def test_every_exercise_is_whole():
    for slug, folder in bundled().items():
        exercise = Exercise.from_folder(folder)
        assert exercise.statement.keys() == set(LANGUAGES), slug
        assert exercise.explanation and exercise.manifest.hints and exercise.manifest.summary, slug
        assert len(exercise.mistakes.keys() - set(exercise.RULE_IDS)) >= 3, slug
        assert sum(name.startswith("solutions/") for name in exercise.files) >= 2, slug


def test_every_exercise_is_in_one_track():
    in_tracks = [slug for track in bundled_tracks() for slug in track.exercises]
    assert sorted(in_tracks) == sorted(bundled())


def test_the_grader_names_no_exercise():
    root = next(iter(bundled().values())).parents[1]
    files = [path for path in (root / "grader").rglob("*") if path.suffix in (".py", ".toml")]
    text = "".join(path.read_text("utf-8").lower() for path in files)
    assert [slug for slug in bundled() if slug in text] == []
