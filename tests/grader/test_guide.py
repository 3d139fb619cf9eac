"""Follows docs/exercises.md to the letter."""

from pathlib import Path

from tests.guides import assert_the_tutorial_works, shell


def test_the_tutorial_ends_in_a_sound_exercise_that_names_both_mistakes(grader, tmp_path):
    assert_the_tutorial_works(Path(__file__).parents[2], tmp_path)

    (tmp_path / "both.py").write_text("def unit_rows(a): return a / (a * a).sum(1)")
    both = shell("ndkata grade unit-rows both.py --brief", tmp_path)
    assert "missing-keepdims, missing-sqrt" in both.stdout

    assert "File exists" in shell("ndkata new unit-rows", tmp_path).stderr
    (tmp_path / "unit-rows" / "exercise.toml").write_text("title = ")
    broken = shell("ndkata check unit-rows", tmp_path)
    assert (broken.returncode, "exercise.toml: Invalid value" in broken.stdout) == (1, True)
