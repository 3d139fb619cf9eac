import numpy as np


def sigmoid(x):
    exps = np.exp(-np.abs(x))
    numerators = exps
    denominators = 1 + exps
    return numerators / denominators
