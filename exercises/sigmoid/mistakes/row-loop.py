import numpy as np


def sigmoid(x):
    exps = np.vectorize(lambda value: np.exp(-abs(value)))(x)
    numerators = np.where(x >= 0, 1.0, exps)
    denominators = 1 + exps
    return numerators / denominators
