import numpy as np


def sigmoid(x):
    exps = np.exp(-x)
    numerators = exps
    denominators = 1 + exps
    return numerators / denominators
