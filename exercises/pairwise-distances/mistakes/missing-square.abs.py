import numpy as np


def pairwise_distances(A, B):
    differences = A[:, None, :] - B[None, :, :]
    squares = np.abs(differences)
    totals = squares.sum(axis=2)
    return np.sqrt(totals)
