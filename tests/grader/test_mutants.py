import pytest

from grader.inside.mutants import mutants


@pytest.mark.parametrize(
    ("line", "mutant"),
    [
        ("y = x.sum(axis=1)", "y = x.sum(axis=0)"),
        ("y = x.sum(axis=1)", "y = x.sum()"),
        ("y = x.sum(keepdims=True)", "y = x.sum(keepdims=False)"),
        ("ğ = f('ş', -x)", "ğ = f('ş', x)"),
        ("y = a * -(b + c)", "y = a * (b + c)"),
        ("y = a / b", "y = a * b"),
        ("y += 1", "y -= 1"),
        ("y = 0.5", "y = 1.0"),
        ("y = a > b", "y = a >= b"),
        ("y /= z", "pass  # y /= z"),
    ],
)
def test_each_kind_of_change_is_tried(line, mutant):
    assert mutant in mutants(line)
