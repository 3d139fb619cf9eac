import numpy as np


def adaboost_fit(X, y, n_rounds):
    # X: (n, d), y: (n,) -> [(alpha, feature, threshold, polarity), ...]
    raise NotImplementedError


def adaboost_predict(model, X):
    # X: (m, d) -> (m,)
    raise NotImplementedError
