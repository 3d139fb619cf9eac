import numpy as np

from grader.kit import check, compare, expect_close


def backward(solution, probs, grad_probs):
    compare(solution.softmax_backward, np.array(probs, float), np.array(grad_probs, float))


@check("One sample", tr="Tek örnek", weight=2)
def one_sample(solution):
    backward(solution, [[0.5, 0.3, 0.2]], [[1, 0, 0]])
    backward(solution, [[0.1, 0.6, 0.3]], [[2, -1, 4]])


@check("Several samples", tr="Birden çok örnek", weight=2)
def several_samples(solution):
    backward(solution, [[0.2, 0.8], [0.6, 0.4]], [[1, 3], [-2, 5]])
    backward(solution, [[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]], [[1, 2, 3], [0, -1, 2]])


def cancels(answer, probs, grad_probs):
    right = np.array([[-1, 0.25, 0.75]])
    # Clipping can be at any level, so it is known by its shape: the right answer, blown up.
    factor = -answer[0, 0]
    clipped = 1.01 < factor < 1e18 and np.allclose(answer, factor * right, rtol=1e-2)
    expect_close(answer, right, mistake="clipped-probabilities" if clipped else None)


@check("Probabilities at or near 0 and 1", tr="0, 1 ve bunlara çok yakın olasılıklar")
def certain(solution):
    backward(solution, [[1, 0], [0.25, 0.75], [0, 1]], [[3, -1], [2, 1], [1, 4]])
    backward(solution, [[1], [1]], [[2], [-3]])
    probs, grad_probs = np.array([[1e-20, 0.25, 0.75]]), np.array([[-1e20, 0, 0]])
    compare(solution.softmax_backward, probs, grad_probs, by=cancels)


@check("Random gradients", tr="Rastgele gradyanlar", weight=3, hidden=True)
def random_gradients(solution, rng):
    for n, k in [(1, 6), (5, 5), (7, 2), (4, 30), (100, 10)]:
        backward(solution, rng.dirichlet(np.ones(k), n), rng.normal(0, 2, (n, k)))
    backward(solution, rng.dirichlet(np.full(5, 0.2), 8), rng.normal(0, 2, (8, 5)))
    with_zeros = np.insert(rng.dirichlet(np.ones(3), 8), 1, 0, axis=1)
    backward(solution, with_zeros, rng.normal(0, 50, (8, 4)))
