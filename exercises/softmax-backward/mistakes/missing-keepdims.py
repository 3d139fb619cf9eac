import numpy as np


def softmax_backward(probs, grad_probs):
    weighted = probs * grad_probs
    totals = np.sum(weighted, axis=1)
    centred = grad_probs - totals
    return probs * centred
