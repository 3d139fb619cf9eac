import numpy as np


def softmax_backward(probs, grad_probs):
    probs = np.clip(probs, 1e-12, 1)
    weighted = probs * grad_probs
    totals = np.sum(weighted, axis=1, keepdims=True)
    centred = grad_probs - totals
    return probs * centred
