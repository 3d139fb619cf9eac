"""What an exercise's checks.py imports. docs/exercises.md shows it in use."""

from collections.abc import Callable
from typing import Any

from grader.inside.cases import Check, Failed
from grader.inside.comparing import difference
from grader.inside.difference import Difference
from grader.inside.proxies import Function
from grader.inside.session import Session, both

__all__ = ["check", "compare", "expect", "expect_close"]


def check(
    en: str = "", *, tr: str = "", weight: float = 1, hidden: bool = False
) -> Callable[[Callable[..., None]], Check]:
    """Makes a function a check. It may take `solution` and `rng`, a seeded random generator."""
    if not isinstance(en, str) or not (en or tr):
        raise TypeError('give the check a title, as in @check("Large scores")')
    if not 0 < weight < float("inf"):
        raise ValueError("a check's weight must be above 0")
    return lambda function: Check(function, both(en, tr), weight, hidden)


def compare(
    function: Function, /, *args: Any, by: Callable[..., object] | None = None, **kwargs: Any
) -> None:
    """Calls the learner's function and the reference, and compares. The check goes on either way.

    Where several answers are right, `by(answer, *args)` judges with `expect` and `expect_close`.
    It only sees answers that have the types and shapes of the reference's.
    """
    if not isinstance(function, Function):
        raise TypeError(
            "compare takes the solution's function, then its arguments: compare(solution.f, x)"
        )
    Session.current.compare(function, args, kwargs, by)


def expect(condition: object, en: str = "", *, tr: str = "", mistake: str | None = None) -> None:
    """Fails with this message, and names `mistake` if one is given, unless `condition` holds."""
    session = Session.current
    if not condition:
        raise Failed(Difference(None), both(en, tr), mistake=mistake)
    session.expectations_met += 1


def expect_close(
    actual: object,
    expected: object,
    en: str = "",
    *,
    tr: str = "",
    mistake: str | None = None,
    what: str | tuple[str, str] = "",
) -> None:
    """Fails unless the two agree within the exercise's tolerance, and shows them both.

    Diagnosis then goes by `actual` in place of the whole answer, so pass what matters. `what`
    names it in the report, as in ("weighted error", "ağırlıklı hata").
    """
    session = Session.current
    actual, expected = session.compared(actual, expected)
    if found := difference(actual, expected, session.tolerance):
        name = both(what, what) if isinstance(what, str) else both(*what)
        raise Failed(found, both(en, tr), (actual, expected), mistake, name)
    session.expectations_met += 1
