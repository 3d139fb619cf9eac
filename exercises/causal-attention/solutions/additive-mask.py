import numpy as np


def causal_attention(Q, K, V):
    scores = np.einsum("id,jd->ij", Q, K) * Q.shape[-1] ** -0.5
    scores += np.triu(np.ones_like(scores), k=1) * -1e9
    exps = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exps @ V / (exps.sum(axis=-1, keepdims=True) + 1e-8)
