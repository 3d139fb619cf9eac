import numpy as np


def kmeans_step(X, centroids):
    labels = np.argmin([np.linalg.norm(X - c, axis=1) for c in centroids], axis=0)
    counts = np.bincount(labels, minlength=len(centroids))
    sums = np.zeros_like(centroids)
    np.add.at(sums, labels, X)
    return labels, np.divide(sums, counts[:, None], out=centroids.copy(), where=counts[:, None] > 0)
