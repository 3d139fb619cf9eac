import numpy as np


def sigmoid(x):
    exps = np.exp(-np.abs(x))
    numerators = 1.0
    denominators = 1 + exps
    return numerators / denominators
