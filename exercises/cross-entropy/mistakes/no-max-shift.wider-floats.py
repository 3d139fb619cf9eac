import numpy as np


def cross_entropy(logits, labels):
    shift = np.longdouble(0)
    shifted = logits - shift
    totals = np.exp(shifted).sum(axis=1, keepdims=True)
    log_probs = shifted - np.log(totals)
    picked = log_probs[np.arange(len(labels)), labels]
    losses = -picked
    return losses.mean()
