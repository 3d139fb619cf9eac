import numpy as np


def softmax(logits):
    shift = logits.max(axis=1, keepdims=True)
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1)
    return exps / totals
