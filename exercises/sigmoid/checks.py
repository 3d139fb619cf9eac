import numpy as np

from grader.kit import check, compare, expect_close


@check("Small numbers", tr="Küçük sayılar", weight=2)
def small_numbers(solution):
    compare(solution.sigmoid, np.array([-2.0, 0.0, 2.0]))
    compare(solution.sigmoid, np.array([[0.5, 1.0, 3.0], [-0.5, -1.0, 4.0]]))
    compare(solution.sigmoid, np.linspace(-6, 6, 25))


@check("1000 and -1000", tr="1000 ve -1000", weight=2)
def large_numbers(solution):
    compare(solution.sigmoid, np.array([-1000.0, 1000.0]))


def keeps_falling(answer, x):
    right = 1 / (1 + np.exp(-x))
    # Clipping can be at any level, so it is known by its shape: a true start, then a floor.
    floor = abs(answer[0] - right[0]) < 1e-2 and 1e-20 < answer[-1] == answer[-2] < answer[0]
    mistake = "clipped-tail" if floor else None
    expect_close(answer, right, "The tail is wrong.", tr="Kuyruk yanlış.", mistake=mistake)


@check("Tiny answers", tr="Çok küçük sonuçlar")
def left_tail(solution):
    compare(solution.sigmoid, np.array([-1.0, -10.0, -40.0, -200.0, -300.0]), by=keeps_falling)


@check("Random numbers", tr="Rastgele sayılar", weight=2, hidden=True)
def random_numbers(solution, rng):
    for shape in [(1,), (50,), (4, 4), (7, 1), (2, 3, 5)]:
        compare(solution.sigmoid, rng.normal(0, 3, shape))


@check("Random extreme numbers", tr="Rastgele uç sayılar", weight=2, hidden=True)
def random_extreme_numbers(solution, rng):
    # Evenly spread, since a branch at the wrong place spoils only a short stretch.
    compare(solution.sigmoid, rng.permutation(np.arange(-46, 46, 0.5)) + rng.uniform(0, 0.5))
    x = rng.uniform(-2000, 2000, (10, 5))
    x[0, :2] = 709.9, -709.9  # Just past where exp overflows.
    compare(solution.sigmoid, x)
    compare(solution.sigmoid, rng.uniform(1, 9, 4) * [1e5, -1e5, 1e30, -1e30])
