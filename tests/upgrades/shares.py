"""A course's own exercise, and answers to it. The files must suit the oldest release."""


def dividing_by(total):
    return f"def shares(x):\n    total = {total}\n    return x / total\n"


RIGHT = dividing_by("x.sum()")
BY_MEAN = dividing_by("x.mean()")
BY_LARGEST = dividing_by("x.max()")
BY_SMALLEST = dividing_by("x.min()")
BY_MAGNITUDES = dividing_by("abs(x).sum()")
"""Only `SHARPER` tells it from a right answer."""

FILES = {
    "exercise.toml": """\
title = { en = "Shares", tr = "Paylar" }
functions = ["shares"]
limits = { cpu_seconds = 30, figure_cpu_seconds = 30 }
""",
    "statement.en.md": "`shares(x)` divides `x` by its sum.\n",
    "statement.tr.md": "`shares(x)`, `x` dizisini toplamına böler.\n",
    "starter.py": "def shares(x):\n    raise NotImplementedError\n",
    "solution.py": RIGHT,
    "mistakes/by-mean.py": BY_MEAN,
    "mistakes/by-mean.en.md": "# Dividing by the mean\n\nDivide by $\\sum_i x_i$.\n",
    "mistakes/by-mean.tr.md": "# Ortalamaya bölmek\n\n$\\sum_i x_i$ ile böl.\n",
    "checks.py": """\
import numpy as np
from grader.kit import check, compare

@check("Three numbers", tr="Üç sayı")
def three(solution):
    compare(solution.shares, np.array([2.0, 3.0, 7.0]))

@check("Random numbers", tr="Rastgele sayılar", hidden=True)
def random(solution, rng):
    compare(solution.shares, rng.uniform(1, 2, size=5))
""",
    "figures.py": """\
import numpy as np
from grader.plots import bars, figure, plot

@figure("Your shares", tr="Senin payların")
def yours(solution):
    return plot(bars("abcdefg", solution.shares(np.arange(1.0, 8.0))))
""",
}
SHARPER = FILES | {
    "checks.py": FILES["checks.py"]
    + """
@check("A negative number", tr="Negatif bir sayı", hidden=True)
def negative(solution):
    compare(solution.shares, np.array([-1.0, 5.0]))
"""
}
"""It shows the same inputs as `FILES`, so a group is the same group in both."""

SLEEPS = f"import time\ntime.sleep(3600)\n{RIGHT}"
"""Holds a slot of 0.1.0 for over a minute, because the exercise's limits are high."""
SLEEPS_WHEN_DRAWN = "import time\n" + dividing_by("time.sleep(3600) if len(x) == 7 else x.mean()")
