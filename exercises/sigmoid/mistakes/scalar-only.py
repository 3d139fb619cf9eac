import numpy as np


def sigmoid(x):
    exps = np.exp(-np.abs(x))
    numerators = 1.0 if x >= 0 else exps
    denominators = 1 + exps
    return numerators / denominators
