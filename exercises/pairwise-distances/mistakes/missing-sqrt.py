import numpy as np


def pairwise_distances(A, B):
    differences = A[:, None, :] - B[None, :, :]
    squares = differences**2
    totals = squares.sum(axis=2)
    return totals
