from collections import namedtuple

import numpy as np

Round = namedtuple("Round", "alpha feature threshold polarity")


def adaboost_fit(X, y, n_rounds):
    thresholds = np.vstack([np.full(X.shape[1], -np.inf), X])
    sides = np.where(thresholds[:, None] < X, 1.0, -1.0)
    scores = np.zeros(len(y))
    model = []
    for _ in range(n_rounds):
        weights = np.exp(-y * scores)
        edges = (weights * y) @ sides / weights.sum()
        row, feature = np.unravel_index(np.abs(edges).argmax(), edges.shape)
        alpha = np.arctanh(edges[row, feature])
        scores += alpha * sides[row, :, feature]
        model.append(Round(abs(alpha), feature, thresholds[row, feature], np.sign(alpha)))
    return model


def adaboost_predict(model, X):
    alphas, features, thresholds, polarities = np.array(model).T
    sides = np.where(X[:, features.astype(int)] > thresholds, 1, -1)
    return np.where(sides @ (alphas * polarities) >= 0, 1, -1)
