import numpy as np

from grader.kit import check, compare


def attend(solution, Q, K, V):
    compare(solution.causal_attention, *(np.array(rows, float) for rows in (Q, K, V)))


@check("Small sequences", tr="Kısa diziler", weight=3)
def small_sequences(solution):
    attend(solution, [[1, 0], [1, 2]], [[2, 1], [0, 1]], [[1, 2], [5, 3]])
    attend(solution, [[1, 0, 1], [0, 2, 1]], [[1, 1, 0], [2, 0, -1]], [[10], [20]])
    attend(solution, [[1, 0], [0, 2], [1, 1], [2, -1]], [[1, 2], [2, 1], [0, 1], [1, 0]], np.eye(4))


@check("Equal scores", tr="Eşit skorlar")
def equal_scores(solution):
    attend(solution, np.zeros((3, 2)), np.zeros((3, 2)), [[2], [4], [9]])


@check("Scores near 1000 and -1000", tr="1000 ve -1000 civarındaki skorlar", weight=2)
def large_scores(solution):
    attend(solution, [[1], [1]], [[1000], [1001]], [[10], [20]])
    attend(solution, [[-1], [1]], [[1000], [1001]], [[10], [20]])


@check("A huge score in the future", tr="Gelecekte çok büyük bir skor")
def loud_future(solution):
    attend(solution, [[1], [1]], [[0], [2000]], [[10], [20]])
    attend(solution, [[1], [1]], [[-2000], [2000]], [[10], [20]])


@check("Random sequences", tr="Rastgele diziler", weight=3, hidden=True)
def random_sequences(solution, rng):
    for n, d, m in [(1, 2, 3), (5, 5, 5), (3, 16, 2), (30, 4, 7)]:
        attend(solution, *rng.normal(size=(2, n, d)), rng.normal(size=(n, m)))


@check("Random extreme scores", tr="Rastgele uç skorlar", weight=2, hidden=True)
def random_extreme_scores(solution, rng):
    Q = rng.permutation(np.linspace(-1, 1, 12))[:, None]
    for offsets in [1900, np.linspace(-1900, 1900, 12)[:, None]]:
        attend(solution, Q, rng.normal(size=(12, 1)) + offsets, rng.normal(size=(12, 3)))
    # Scores of -1996, 1996 and 1992, from products four times as large.
    attend(solution, np.ones((3, 16)), np.outer([-499, 499, 498], np.ones(16)), np.eye(3))
