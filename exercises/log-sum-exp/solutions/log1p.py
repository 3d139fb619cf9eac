import numpy as np


def log_sum_exp(logits):
    ordered = np.sort(logits, axis=1)
    rest = np.exp(ordered[:, :-1] - ordered[:, -1:])
    return ordered[:, -1] + np.log1p(rest.sum(axis=1))
