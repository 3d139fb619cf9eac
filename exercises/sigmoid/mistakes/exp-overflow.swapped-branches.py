import numpy as np


def sigmoid(x):
    exps = np.exp(np.abs(x))
    numerators = np.where(x >= 0, exps, 1.0)
    denominators = 1 + exps
    return numerators / denominators
