import numpy as np


def best_stump(X, y, weights):
    found = []
    for feature, column in enumerate(X.T):
        values, groups = np.unique(column, return_inverse=True)
        below = np.cumsum([0, *np.bincount(groups, weights * y)])
        edges = below[-1] - 2 * below
        index = np.abs(edges).argmax()
        threshold = values[index - 1] if index else -np.inf
        found.append((abs(edges[index]), feature, threshold, 1.0 if edges[index] > 0 else -1.0))
    return max(found)[1:]
