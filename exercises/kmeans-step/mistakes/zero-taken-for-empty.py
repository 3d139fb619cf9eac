import numpy as np


def kmeans_step(X, centroids):
    differences = X[:, None, :] - centroids[None, :, :]
    distances = np.sum(differences**2, axis=2)
    labels = distances.argmin(axis=1)
    moved = centroids.copy()
    for j in range(len(centroids)):
        members = X[labels == j]
        if members.any():
            moved[j] = members.mean(axis=0)
    return labels, moved
