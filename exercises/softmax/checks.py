import numpy as np

from grader.kit import check, compare


@check("Small scores", tr="Küçük skorlar", weight=2)
def small_scores(solution):
    compare(solution.softmax, np.array([[1.0, 2.0], [3.0, 7.0]]))
    compare(solution.softmax, np.array([[2.0, 1.0, 0.0], [0.0, 3.0, 1.5]]))
    compare(solution.softmax, np.array([[0.5, -1.0, 2.0], [1.0, 4.0, -2.0], [3.0, 0.0, 1.0]]))


@check("One row, one class, ties", tr="Tek satır, tek sınıf, eşit skorlar")
def edge_shapes(solution):
    compare(solution.softmax, np.array([[2.0, 1.0, 0.0]]))
    compare(solution.softmax, np.array([[3.0], [-1.0]]))
    compare(solution.softmax, np.array([[5.0, 5.0], [0.0, 0.0], [1.0, 2.0]]))


@check("Scores near 1000 and -1000", tr="1000 ve -1000 civarındaki skorlar", weight=2)
def large_scores(solution):
    compare(solution.softmax, np.array([[1000.0, 1001.0]]))
    compare(solution.softmax, np.array([[-1000.0, -1002.0]]))
    compare(solution.softmax, np.array([[-1000.0, 1000.0, 999.0, -1000.0]]))


@check("Rows far apart", tr="Birbirinden uzak satırlar")
def rows_far_apart(solution):
    compare(solution.softmax, np.array([[1000.0, 1001.0], [-1000.0, -1002.0]]))


@check("Random scores", tr="Rastgele skorlar", weight=2, hidden=True)
def random_scores(solution, rng):
    for shape in [(5, 5), (7, 1), (4, 30), (200, 10)]:
        compare(solution.softmax, rng.normal(0, 3, shape))
    # Scores that happen to look like probabilities.
    compare(solution.softmax, rng.dirichlet(np.ones(6), 1))


@check("Random extreme scores", tr="Rastgele uç skorlar", weight=2, hidden=True)
def random_extreme_scores(solution, rng):
    compare(solution.softmax, rng.normal(0, 3, (6, 6)) + rng.choice([-1000, 1000], (6, 6)))
    compare(solution.softmax, rng.normal(0, 3, (21, 4)) + np.linspace(-1000, 1000, 21)[:, None])
    # Not -740: a shift made only after a warning passes, and there exp loses digits unwarned.
    compare(solution.softmax, rng.normal(0, 3, (3, 5)) - 800)
    # Each exp is finite and their sum is not, which gives zeros and no NaN.
    compare(solution.softmax, rng.uniform(709, 709.7, (1, 4)))
    # Beyond a long double's exp, and with probabilities of every size down to 1e-11.
    compare(solution.softmax, rng.normal([[1e5], [-1e5]], 0.3, (2, 27)) - [*range(26), 1e6])
