import numpy as np


def softmax(logits):
    shift = logits.max()
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1, keepdims=True)
    return exps / totals
