import numpy as np


def pairwise_distances(A, B):
    distances = np.zeros((len(A), len(B)))
    for k in range(A.shape[1]):
        distances = np.hypot(distances, np.subtract.outer(A[:, k], B[:, k]))
    return distances
