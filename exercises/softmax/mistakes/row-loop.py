import numpy as np


def softmax(logits):
    shift = np.array([[row.max()] for row in logits])
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1, keepdims=True)
    return exps / totals
