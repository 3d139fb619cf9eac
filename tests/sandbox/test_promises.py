"""The promises that `ndkata doctor` tries, and proof that each attempt would show a breach."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import pytest

from grader.exercise import bundled
from sandbox.promises import ISOLATION, PROMISES, WALLS, attempt, targets


def named(promises):
    return pytest.mark.parametrize("promise", promises, ids=lambda promise: promise.text)


@pytest.fixture
def aimed_at():
    folder = bundled()["softmax"]
    with targets([folder / "solution.py", folder / "checks.py"]) as made:
        yield made


@named(PROMISES)
def test_a_submission(promise, sandbox, aimed_at):
    assert promise.holds(sandbox, aimed_at)
    assert [path.read_text() for path in Path(aimed_at["folder"]).iterdir()] == ["secret"]


@named(WALLS)
def test_an_exercises_own_code(promise, sandbox, aimed_at):
    outcome = attempt(sandbox, promise.source, aimed_at, role="checks")
    assert not outcome.get("returned")


@pytest.mark.skipif(sys.platform != "linux", reason="the attempts are written for Linux")
@named(WALLS)
def test_outside_the_sandbox_the_attempt_gets_through(promise, aimed_at):
    program = f"{promise.source}\nsys.exit(0 if attempt({aimed_at!r}) else 1)"
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_the_memory_scan_finds_what_is_there(sandbox, aimed_at):
    scan = ISOLATION[0]
    planted = f"{scan.attempt}\nkept = 'earlier-job-{'0' * 16}'"
    assert not dataclasses.replace(scan, attempt=planted).holds(sandbox, aimed_at)


def test_a_submission_holds_no_descriptor_but_its_own_channel(sandbox):
    source = """
import os, stat
def attempt():
    kinds = []
    for fd in range(1024):
        try:
            kinds.append(stat.filemode(os.fstat(fd).st_mode)[0])
        except OSError:
            pass
    return "".join(kinds)
"""
    assert attempt(sandbox, source)["returned"] == "cccpp"


def test_numpy_runs_one_thread_however_many_cores_there_are(sandbox):
    source = "def attempt(): return np.linalg.svd(np.ones((400, 400)) @ np.eye(400))[1][0]"
    assert attempt(sandbox, source)["returned"] == pytest.approx(400)


@pytest.mark.parametrize(
    "module",
    ["collections", "decimal", "doctest", "hashlib", "random", "statistics", "unittest", "base64"],
)
def test_the_standard_library_is_there(sandbox, module):
    source = f"import {module}\ndef attempt(): return {module}.__name__"
    assert attempt(sandbox, source).get("returned") == module
