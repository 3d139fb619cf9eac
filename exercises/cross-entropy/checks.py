import numpy as np

from grader.kit import check, compare


def loss(solution, logits, labels):
    compare(solution.cross_entropy, np.array(logits, float), np.array(labels))


@check("Small scores", tr="Küçük skorlar", weight=2)
def small_scores(solution):
    loss(solution, [[2, 1, 0.5]], [1])
    loss(solution, [[1, 2], [3, 5]], [1, 1])
    loss(solution, [[2, 1, 0], [0, 3, 1.5]], [0, 2])
    loss(solution, [[0.5, -1, 2], [1, 3, -2], [1, 0, 1]], [2, 0, 0])
    loss(solution, [[5, 5], [0, 0], [1, 2]], [1, 0, 1])


@check("Scores near 1000, -1000 and beyond", tr="1000, -1000 ve ötesindeki skorlar", weight=2)
def large_scores(solution):
    loss(solution, [[1000, 1001]], [0])
    loss(solution, [[-1000, -1002]], [1])
    loss(solution, [[-1000, 1000, 999, -1000]], [2])
    loss(solution, [[1000, 1001], [-1000, -1002]], [0, 0])
    loss(solution, [[100000, 100001]], [0])  # Beyond a long double's exp.


@check("Confidently wrong", tr="Kendinden emin ama yanlış")
def confidently_wrong(solution):
    loss(solution, [[0, -1000]], [1])


@check("Random scores", tr="Rastgele skorlar", weight=2, hidden=True)
def random_scores(solution, rng):
    for n, k in [(5, 5), (7, 1), (4, 30), (100, 10)]:
        loss(solution, rng.normal(0, 2, (n, k)), rng.integers(k, size=n))
    # Scores that happen to look like probabilities.
    loss(solution, rng.dirichlet(np.ones(6), 1), rng.integers(6, size=1))


@check("Random extreme scores", tr="Rastgele uç skorlar", weight=2, hidden=True)
def random_extreme_scores(solution, rng):
    for offsets in [rng.choice([-1000, 1000], (21, 4)), np.linspace(-1000, 1000, 21)[:, None]]:
        loss(solution, rng.normal(0, 2, (21, 4)) + offsets, rng.integers(4, size=21))
    # Not -740: a shift made only after a warning passes, and there exp loses digits unwarned.
    loss(solution, rng.normal(0, 2, (3, 4)) - 800, rng.integers(4, size=3))
    # Losses of exactly 0, of about 200,000 and of about 1.
    loss(solution, rng.normal([[1e5, -1e5], [1e5, -1e5], [-1e5, -1e5]]), [0, 1, 0])
