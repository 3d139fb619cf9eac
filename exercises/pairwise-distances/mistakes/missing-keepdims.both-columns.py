import numpy as np


def pairwise_distances(A, B):
    a2 = np.sum(A**2, axis=1, keepdims=True)
    b2 = np.sum(B**2, axis=1, keepdims=True)
    totals = np.maximum(a2 + b2 - 2 * A @ B.T, 0)
    return np.sqrt(totals)
