import numpy as np


def kmeans_step(X, centroids):
    labels = np.argmin((centroids**2).sum(axis=1) - 2 * X @ centroids.T, axis=1)
    members = labels[:, None] == np.arange(len(centroids))
    counts = members.sum(axis=0)[:, None]
    return labels, np.where(counts > 0, members.T @ X / np.maximum(counts, 1), centroids)
