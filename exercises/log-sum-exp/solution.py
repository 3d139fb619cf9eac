import numpy as np


def log_sum_exp(logits):
    shift = logits.max(axis=1, keepdims=True)
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1)
    logs = np.log(totals)
    return logs + np.squeeze(shift)
