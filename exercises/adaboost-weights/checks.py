import numpy as np

from grader.kit import check, compare, expect_close

LABELS = np.array([1, 1, -1, -1, 1])


def the_update(weights, y_true, y_pred):
    wrong = y_true != y_pred
    error = weights[wrong].sum()
    return 0.5 * np.log((1 - error) / error), weights / np.where(wrong, 2 * error, 2 * (1 - error))


def is_the_update(answer, weights, y_true, y_pred):
    alpha, new_weights = the_update(weights, y_true, y_pred)
    if abs(answer[0] - alpha) <= 1e-5:  # Absolute, since alpha may be 0.
        alpha = answer[0]
    right = alpha, new_weights
    sum_is_off = abs(answer[1].sum() - 1) > 0.03  # More than rounding explains.
    expect_close(tuple(answer), right, mistake="not-normalized" if sum_is_off else None)


def is_nearly_the_update(answer, weights, y_true, y_pred):
    """Within 2%, since a guard that is harmless elsewhere shows beside an error near 0 or 1."""
    right = the_update(weights, y_true, y_pred)
    if abs(answer[0] - right[0]) > 0.02 or not np.allclose(answer[1], right[1], 0.02, 1e-6):
        expect_close(tuple(answer), right)


def update(solution, weights, y_true, y_pred, by=is_the_update):
    """Tells whether the answer was right."""
    passed = []
    arrays = map(np.array, (weights, y_true, y_pred))
    compare(solution.update_weights, *arrays, by=lambda *args: passed.append(by(*args)))
    return bool(passed)


@check("Equal weights, as in the first round", tr="İlk turdaki gibi eşit ağırlıklar")
def equal_weights(solution):
    update(solution, [0.2] * 5, LABELS, [1, -1, -1, -1, 1])


@check("Unequal weights", tr="Eşit olmayan ağırlıklar", weight=2)
def unequal_weights(solution):
    update(solution, [0.1, 0.4, 0.05, 0.2, 0.25], LABELS, [-1, 1, -1, 1, 1])
    # At a tiny error each guard gives other numbers, which would hide the mistake beside it.
    if update(solution, [0.05, 0.1, 0.08, 0.47, 0.3], LABELS, [-1, -1, 1, -1, 1]):
        update(solution, [0.00013, 0.59987, 0.4], [1, 1, -1], [-1, 1, -1], is_nearly_the_update)


@check("An error above 0.5", tr="0,5'ten büyük hata")
def worse_than_chance(solution):
    update(solution, [0.15, 0.45, 0.3, 0.06, 0.04], LABELS, [1, -1, 1, -1, 1])


@check("Random weights", tr="Rastgele ağırlıklar", weight=2, hidden=True)
def random_weights(solution, rng):
    for n, error in [(2, 0.493), (9, 0.15), (30, 0.5), (40, 0.82), (500, 0.3)]:
        wrong = rng.permutation(n) < rng.integers(1, n)
        weights = rng.lognormal(size=n)
        weights[wrong] *= error / weights[wrong].sum()
        weights[~wrong] *= (1 - error) / weights[~wrong].sum()
        labels = rng.choice([-1, 1], n)
        update(solution, weights, labels, np.where(wrong, -labels, labels))
    # One class, one negligible weight, and an error near 0, then near 1.
    small = rng.uniform(1e-4, 2e-4)
    weights = [small, 1e-9, 0.7 - small - 1e-9, 0.3]
    for label in (1, -1):
        update(solution, weights, [label] * 4, [-1, 1, 1, 1], is_nearly_the_update)
