import numpy as np


def pairwise_distances(A, B):
    # A: (n, d), B: (m, d) -> (n, m)
    raise NotImplementedError
