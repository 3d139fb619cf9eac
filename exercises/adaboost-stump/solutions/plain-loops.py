from itertools import pairwise


def best_stump(X, y, weights):
    n, d = X.shape
    best, least = None, float("inf")
    for feature in range(d):
        for low, high in pairwise(sorted(set(X[:, feature]))):
            threshold = (low + high) / 2
            for polarity in (-1, 1):
                error = 0.0
                for i in range(n):
                    prediction = polarity if X[i, feature] > threshold else -polarity
                    if prediction != y[i]:
                        error += weights[i]
                if error <= least:
                    best, least = (feature, threshold, polarity), error
    return best
