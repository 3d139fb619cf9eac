import numpy as np

from grader.kit import check, compare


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


@check("Probabilities of 0 and 1", tr="0 ve 1 olan olasılıklar")
def certain(solution):
    backward(solution, [[1, 0], [0.25, 0.75], [0, 1]], [[3, -1], [2, 1], [1, 4]])
    backward(solution, [[1], [1]], [[2], [-3]])


@check("Random gradients", tr="Rastgele gradyanlar", weight=3, hidden=True)
def random_gradients(solution, rng):
    for n, k in [(1, 6), (5, 5), (7, 2), (4, 30), (100, 10)]:
        backward(solution, rng.dirichlet(np.ones(k), n), rng.normal(0, 2, (n, k)))
    backward(solution, rng.dirichlet(np.full(5, 0.2), 8), rng.normal(0, 2, (8, 5)))
