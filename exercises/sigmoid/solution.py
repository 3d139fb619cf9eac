import numpy as np


def sigmoid(x):
    exps = np.exp(-np.abs(x))
    numerators = np.where(x >= 0, 1.0, exps)
    denominators = 1 + exps
    return numerators / denominators
