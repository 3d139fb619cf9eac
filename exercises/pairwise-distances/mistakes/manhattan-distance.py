import numpy as np


def pairwise_distances(A, B):
    differences = A[:, None, :] - B[None, :, :]
    squares = differences**2
    totals = np.sqrt(squares).sum(axis=2) ** 2
    return np.sqrt(totals)
