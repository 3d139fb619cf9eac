import numpy as np


def softmax_backward(probs, grad_probs):
    weighted = grad_probs / probs.shape[1]
    totals = np.sum(weighted, axis=1, keepdims=True)
    centred = grad_probs - totals
    return probs * centred
