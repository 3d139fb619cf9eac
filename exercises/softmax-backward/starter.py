import numpy as np


def softmax_backward(probs, grad_probs):
    # probs: (n, k), grad_probs: (n, k) -> (n, k)
    raise NotImplementedError
