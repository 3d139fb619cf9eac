import numpy as np


def log_sum_exp(logits):
    shift = np.zeros((len(logits), 1), np.longdouble)
    exps = np.exp(logits - shift)
    totals = exps.sum(axis=1)
    logs = np.log(totals)
    return logs + np.squeeze(shift)
