import numpy as np


def pairwise_distances(A, B):
    a2 = np.sum(A**2, axis=1, keepdims=True)
    b2 = np.sum(B**2, axis=1)
    totals = a2 + b2 - 2 * A @ B.T
    return np.sqrt(totals)
