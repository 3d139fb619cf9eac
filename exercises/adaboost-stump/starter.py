import numpy as np


def best_stump(X, y, weights):
    # X: (n, d), y: (n,), weights: (n,) -> (feature, threshold, polarity)
    raise NotImplementedError
