import numpy as np


def cross_entropy(logits, labels):
    shift = logits.max(axis=1, keepdims=True)
    shifted = logits - shift
    totals = np.exp(shifted).sum(axis=1, keepdims=True)
    log_probs = np.log(np.exp(shifted) / totals)
    picked = (np.eye(logits.shape[1])[labels] * log_probs).sum(axis=1)
    losses = -picked
    return losses.mean()
