"""The `ndkata` command, with softmax as its only bundled exercise.

A server with a new database draws every lesson's figures, which takes more CPU than most tests.
"""

from unittest.mock import patch

from app.cli import main
from grader.exercise import bundled

if __name__ == "__main__":
    with patch("grader.exercise.bundled", return_value={"softmax": bundled()["softmax"]}):
        main()
