import numpy as np


def softmax(logits):
    shift = logits.max(axis=1, keepdims=True)
    logits -= shift
    exps = np.exp(logits)
    totals = exps.sum(axis=1, keepdims=True)
    return exps / totals
