import math
from itertools import pairwise

import numpy as np


def best_stump(X, y, weights):
    n, d = X.shape
    best, least = None, math.inf
    for feature in range(d):
        for low, high in pairwise(sorted(set(X[:, feature]))):
            threshold = (low + high) / 2
            error = 0.0
            for i in range(n):
                if (1 if X[i, feature] > threshold else -1) != y[i]:
                    error += weights[i]
            if min(error, 1 - error) <= least:
                least = min(error, 1 - error)
                best = feature, threshold, 1 if error < 0.5 else -1
    return best, least


def adaboost_fit(X, y, n_rounds):
    weights = [1 / len(y)] * len(y)
    model = []
    while len(model) < n_rounds:
        (feature, threshold, polarity), error = best_stump(X, y, weights)
        alpha = math.log((1 - error) / (error + 1e-8)) / 2
        for i, row in enumerate(X):
            if (polarity if row[feature] > threshold else -polarity) != y[i]:
                weights[i] *= math.exp(2 * alpha)
        total = sum(weights)
        weights = [weight / total for weight in weights]
        model.append((alpha, feature, threshold, polarity))
    return model


def adaboost_predict(model, X):
    votes = [sum(a * (p if row[f] > t else -p) for a, f, t, p in model) for row in X]
    return np.array([1 if vote > 0 else -1 for vote in votes])
