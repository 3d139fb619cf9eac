import numpy as np


def pairwise_distances(A, B):
    return np.linalg.norm(A[:, np.newaxis] - B, axis=-1)
