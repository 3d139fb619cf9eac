"""Follows docs/exercises.md to the letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "exercises.md"
STEP = re.compile(r"^(?:`(?P<file>[^`\n]+)`:\n\n)?(`{3,})\w+\n(?P<text>.*?)^\2$", re.M | re.S)


def test_the_tutorial_ends_in_a_sound_exercise_that_names_both_mistakes(grader, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def shell(command):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, **options)

    results = []
    for step in STEP.finditer(GUIDE.read_text("utf-8")):
        if step["file"]:
            (tmp_path / step["file"]).write_text(step["text"], "utf-8")
        else:
            results.append(shell(step["text"]))
    assert [result.returncode for result in results] == [0, 0, 0, 1]
    assert re.fullmatch(r"✓ sound +unit-rows +\((\d+) of \1 mutants caught\)\n", results[2].stdout)
    assert "Dividing by the squared length" in results[3].stdout

    (tmp_path / "both.py").write_text("def unit_rows(a): return a / (a * a).sum(1)")
    assert (
        "missing-keepdims, missing-sqrt" in shell("ndkata grade unit-rows both.py --brief").stdout
    )

    assert "File exists" in shell("ndkata new unit-rows").stderr
    (tmp_path / "unit-rows" / "exercise.toml").write_text("title = ")
    broken = shell("ndkata check unit-rows")
    assert (broken.returncode, "exercise.toml: Invalid value" in broken.stdout) == (1, True)
