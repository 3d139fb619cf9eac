import numpy as np


def pairwise_distances(A, B):
    differences = np.array([a - B for a in A])
    squares = differences**2
    totals = squares.sum(axis=2)
    return np.sqrt(totals)
