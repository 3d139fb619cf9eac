import numpy as np


def softmax_backward(probs, grad_probs):
    probs = np.exp(probs) / np.exp(probs).sum(axis=1, keepdims=True)
    weighted = probs * grad_probs
    totals = np.sum(weighted, axis=1, keepdims=True)
    centred = grad_probs - totals
    return probs * centred
