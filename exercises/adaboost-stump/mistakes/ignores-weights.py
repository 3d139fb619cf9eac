import numpy as np


def best_stump(X, y, weights):
    least = np.inf
    for feature in range(X.shape[1]):
        column = X[:, feature]
        thresholds = np.unique(column)
        for polarity in (1, -1):
            above = column > thresholds[:, None]
            wrong = np.where(above, polarity, -polarity) != y
            errors = wrong.mean(axis=1)
            index = errors.argmin()
            if errors[index] < least:
                least = errors[index]
                best = feature, thresholds[index], polarity
    return best
