import numpy as np


def sigmoid(x):
    exps = np.exp(-np.abs(np.clip(x, -30, 30)))
    numerators = np.where(x >= 0, 1.0, exps)
    denominators = 1 + exps
    return numerators / denominators
