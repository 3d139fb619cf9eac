import numpy as np

from grader.kit import check, compare, expect_close

LABELS = np.array([1, 1, -1, -1, 1])


def is_the_update(answer, weights, y_true, y_pred):
    wrong = y_true != y_pred
    error = weights[wrong].sum()
    alpha = 0.5 * np.log((1 - error) / error)
    if abs(answer[0] - alpha) <= 1e-5:  # Absolute, since alpha may be 0.
        alpha = answer[0]
    right = alpha, weights / np.where(wrong, 2 * error, 2 * (1 - error))
    sum_is_off = abs(answer[1].sum() - 1) > 0.03  # More than rounding explains.
    expect_close(tuple(answer), right, mistake="not-normalized" if sum_is_off else None)


def update(solution, weights, y_true, y_pred):
    arrays = map(np.array, (weights, y_true, y_pred))
    compare(solution.update_weights, *arrays, by=is_the_update)


@check("Equal weights, as in the first round", tr="İlk turdaki gibi eşit ağırlıklar")
def equal_weights(solution):
    update(solution, [0.2] * 5, LABELS, [1, -1, -1, -1, 1])


@check("Unequal weights", tr="Eşit olmayan ağırlıklar", weight=2)
def unequal_weights(solution):
    update(solution, [0.1, 0.4, 0.05, 0.2, 0.25], LABELS, [-1, 1, -1, 1, 1])
    update(solution, [0.05, 0.1, 0.08, 0.47, 0.3], LABELS, [-1, -1, 1, -1, 1])


@check("An error above 0.5", tr="0,5'ten büyük hata")
def worse_than_chance(solution):
    update(solution, [0.15, 0.45, 0.3, 0.06, 0.04], LABELS, [1, -1, 1, -1, 1])


@check("Random weights", tr="Rastgele ağırlıklar", weight=2, hidden=True)
def random_weights(solution, rng):
    for n, error in [(2, 0.4), (9, 0.15), (30, 0.5), (40, 0.82), (500, 0.3)]:
        wrong = rng.permutation(n) < rng.integers(1, n)
        weights = rng.lognormal(size=n)
        weights[wrong] *= error / weights[wrong].sum()
        weights[~wrong] *= (1 - error) / weights[~wrong].sum()
        labels = rng.choice([-1, 1], n)
        update(solution, weights, labels, np.where(wrong, -labels, labels))
