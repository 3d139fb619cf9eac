import numpy as np


def pairwise_distances(A, B):
    differences = A - B
    squares = differences**2
    totals = squares.sum(axis=1)
    return np.sqrt(totals)
