import numpy as np


def softmax(logits):
    shift = 0
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1, keepdims=True)
    return exps / totals
