import numpy as np


def cross_entropy(logits, labels):
    shift = logits.max(axis=1, keepdims=True)
    shifted = logits - shift
    totals = np.exp(shifted).sum(axis=1, keepdims=True)
    log_probs = logits
    picked = log_probs[np.arange(len(labels)), labels]
    losses = -picked
    return losses.mean()
