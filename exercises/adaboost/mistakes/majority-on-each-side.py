import numpy as np


def stump_predict(column, threshold, polarity):
    return np.where(column > threshold, polarity, -polarity)


def best_stump(X, y, weights):
    least = np.inf
    for feature, column in enumerate(X.T):
        for threshold in np.unique(column):
            above = column > threshold
            low, high = (1 if weights[side] @ y[side] > 0 else -1 for side in (~above, above))
            error = weights @ (np.where(above, high, low) != y)
            if error < least:
                least = error
                best = feature, threshold, high
    return best


def adaboost_fit(X, y, n_rounds):
    weights = np.ones(len(y)) / len(y)
    model = []
    for _ in range(n_rounds):
        feature, threshold, polarity = best_stump(X, y, weights)
        wrong = stump_predict(X[:, feature], threshold, polarity) != y
        error = weights[wrong].sum()
        odds = (1 - error) / error
        alpha = 0.5 * np.log(odds)
        agreement = np.where(wrong, -1, 1)
        factors = np.exp(-alpha * agreement)
        weights = weights * factors
        weights = weights / weights.sum()
        model.append((alpha, feature, threshold, polarity))
    return model


def adaboost_predict(model, X):
    votes = np.zeros(len(X))
    for alpha, feature, threshold, polarity in model:
        predictions = stump_predict(X[:, feature], threshold, polarity)
        votes += alpha * predictions
    return np.sign(votes)
