import numpy as np


def best_stump(X, y, weights):
    least = np.inf
    for feature, column in enumerate(X.T):
        for threshold in np.unique(column):
            above = column > threshold
            low, high = (1 if weights[side] @ y[side] >= 0 else -1 for side in (~above, above))
            error = weights @ (np.where(above, high, low) != y)
            if error <= least:
                least = error
                best = feature, threshold, high
    return best
