import numpy as np


def sigmoid(x):
    result = np.empty_like(x)
    positive = x >= 0
    result[positive] = 1 / (1 + np.exp(-x[positive]))
    exps = np.exp(x[~positive])
    result[~positive] = exps / (1 + exps)
    return result
