import numpy as np


def best_stump(X, y, weights):
    least = np.inf
    for feature, column in enumerate(X.T):
        for threshold in np.unique(column)[:-1]:
            above = column > threshold
            impurity = 0
            for side in (above, ~above):
                plus, minus = weights[side & (y > 0)].sum(), weights[side & (y < 0)].sum()
                impurity += 2 * plus * minus / (plus + minus)
            if impurity < least:
                least = impurity
                low, high = (weights[side] @ y[side] > 0 for side in (~above, above))
                best = feature, threshold, 1 if high > low else -1
    return best
