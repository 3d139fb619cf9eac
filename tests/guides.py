"""Follows the guides under docs/ to the letter, today's or a release's."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import need

STEP = re.compile(r"^(?:`(?P<file>[^`\n]+)`:\n\n)?(`{3,})\w+\n(?P<text>.*?)^\2$", re.M | re.S)


def shell(script, folder, **variables):
    """With today's `ndkata` on the path."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": {**os.environ, "PATH": path, **variables}}
    command = ["bash", "-euo", "pipefail", "-c", script]
    return subprocess.run(command, capture_output=True, text=True, **options)


def assert_the_tutorial_works(root, folder):
    """It leaves the exercise `unit-rows` in `folder`."""
    results = []
    for step in STEP.finditer((root / "docs/exercises.md").read_text("utf-8")):
        if step["file"]:
            (folder / step["file"]).write_text(step["text"], "utf-8")
        else:
            results.append(shell(step["text"], folder))
    assert [result.returncode for result in results] == [0, 0, 0, 1], results
    proof, report = (result.stdout for result in results[2:])
    assert re.fullmatch(r"✓ sound +unit-rows +\((\d+) of \1 mutants caught\)\n", proof), proof
    assert "Dividing by the squared length" in report, report


def assert_the_walk_through_works(root, url, data_dir, database_url):
    need(shutil.which("curl") and shutil.which("jq"), "curl and jq are not on PATH")
    guide = (root / "docs/integration/rest.md").read_text("utf-8")
    walk = guide.partition("## From a token to a grade")[2].partition("\n## ")[0]
    script = "\n".join(re.findall(r"```sh\n(.*?)```", walk, re.DOTALL))
    [shown] = re.findall(r"```text\n(.*?)```", walk, re.DOTALL)
    done = shell(
        script.replace("http://127.0.0.1:8000", url),
        data_dir,
        NDKATA_DATA_DIR=str(data_dir),
        NDKATA_DATABASE_URL=database_url or "",
        no_proxy="*",
    )
    assert done.returncode == 0, done.stderr
    link, *rest = done.stdout.replace(":10.0}", ":10}").splitlines()  # As jq 1.6 has it.
    assert link.startswith(f"{url}/enter?t="), link
    assert rest == shown.splitlines()[1:], rest
