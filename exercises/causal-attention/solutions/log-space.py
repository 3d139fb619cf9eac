import numpy as np


def causal_attention(Q, K, V):
    scores = (Q / np.sqrt(K.shape[1])).dot(K.T)
    scores[np.triu_indices(len(Q), 1)] = -np.inf
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1)[:, None]).dot(V)
