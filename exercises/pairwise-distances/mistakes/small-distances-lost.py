import numpy as np


def pairwise_distances(A, B):
    differences = A[:, None, :] - B[None, :, :]
    squares = differences**2
    totals = squares.sum(axis=2)
    totals[totals < 1e-8] = 0
    return np.sqrt(totals)
