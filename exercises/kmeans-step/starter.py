import numpy as np


def kmeans_step(X, centroids):
    # X: (n, d), centroids: (k, d) -> labels: (n,), new_centroids: (k, d)
    raise NotImplementedError
