import numpy as np


def causal_attention(Q, K, V):
    # Q: (n, d), K: (n, d), V: (n, m) -> (n, m)
    raise NotImplementedError
