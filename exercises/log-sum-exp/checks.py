import numpy as np

from grader.kit import check, compare


@check("Small scores", tr="Küçük skorlar", weight=2)
def small_scores(solution):
    compare(solution.log_sum_exp, np.array([[1.0, 2.0], [3.0, 7.0]]))
    compare(solution.log_sum_exp, np.array([[2.0, 1.0, 0.0], [0.0, 3.0, 1.5]]))


@check("One row, ties", tr="Tek satır, eşit skorlar")
def edge_shapes(solution):
    compare(solution.log_sum_exp, np.array([[2.0, 1.0, 0.0]]))
    compare(solution.log_sum_exp, np.array([[5.0, 5.0], [0.0, 0.0], [-1.0, -2.0]]))


@check("Scores near 1000, -1000 and beyond", tr="1000, -1000 ve ötesindeki skorlar", weight=2)
def large_scores(solution):
    compare(solution.log_sum_exp, np.array([[1000.0, 1001.0]]))
    compare(solution.log_sum_exp, np.array([[-1000.0, -1002.0]]))
    compare(solution.log_sum_exp, np.array([[-1000.0, 1000.0, 999.0, -1000.0]]))
    compare(solution.log_sum_exp, np.full((1, 4), 12000.0))  # Beyond a long double's exp.


@check("Rows far apart", tr="Birbirinden uzak satırlar")
def rows_far_apart(solution):
    compare(solution.log_sum_exp, np.array([[1000.0, 1001.0], [-1000.0, -1002.0]]))


@check("Random scores", tr="Rastgele skorlar", weight=2, hidden=True)
def random_scores(solution, rng):
    for shape in [(1, 1), (5, 5), (7, 1), (4, 30), (100, 10)]:
        compare(solution.log_sum_exp, rng.normal(0, 3, shape))


@check("Random extreme scores", tr="Rastgele uç skorlar", weight=2, hidden=True)
def random_extreme_scores(solution, rng):
    compare(solution.log_sum_exp, rng.normal(0, 3, (6, 6)) + rng.choice([-1000, 1000], (6, 6)))
    compare(solution.log_sum_exp, rng.normal(0, 3, (21, 4)) + np.linspace(-1000, 1000, 21)[:, None])
    # Not -740: a shift made only after a warning passes, and there exp loses digits unwarned.
    compare(solution.log_sum_exp, rng.normal(0, 3, (3, 5)) - 800)
    compare(solution.log_sum_exp, rng.normal([[1e5, -1e5], [0, 0], [-1e5, -1e5]], 3))
