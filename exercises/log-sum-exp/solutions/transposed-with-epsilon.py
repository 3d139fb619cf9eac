import numpy as np


def log_sum_exp(logits):
    top = logits.max(axis=1)
    return top + np.log(np.exp(logits.T - top).sum(axis=0) + 1e-8)
