import numpy as np


def causal_attention(Q, K, V):
    n = Q.shape[0]
    d = Q.shape[1]
    products = Q @ K.T
    scores = products / np.sqrt(d)
    allowed = np.tri(n, dtype=bool)
    masked = np.where(allowed, scores, -2000.0)
    shift = masked.max(axis=1, keepdims=True)
    exps = np.exp(masked - shift)
    totals = exps.sum(axis=1, keepdims=True)
    weights = exps / totals
    return weights @ V
