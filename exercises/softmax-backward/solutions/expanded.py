import numpy as np


def softmax_backward(probs, grad_probs):
    result = probs * grad_probs
    result -= probs * np.sum(result, axis=-1)[:, None]
    return result
