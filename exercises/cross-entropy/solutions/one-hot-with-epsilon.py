import numpy as np


def cross_entropy(logits, labels):
    n, k = logits.shape
    shifted = logits - logits.max(axis=1)[:, None]
    log_probs = shifted - np.log(np.exp(shifted).sum(axis=1) + 1e-8)[:, None]
    return -np.einsum("nk,nk->", np.eye(k)[labels], log_probs) / n
