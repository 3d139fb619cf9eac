import numpy as np


def kmeans_step(X, centroids):
    differences = X[:, None, :] - centroids[None, :, :]
    distances = np.sum(differences**2, axis=2)
    labels = distances.argmin(axis=1)
    moved = centroids.copy()
    members = labels[:, None] == np.arange(len(centroids))
    counts = members.sum(axis=0)
    moved[counts > 0] = (members.T @ X / np.maximum(counts, 1))[counts > 0]
    return labels, moved
