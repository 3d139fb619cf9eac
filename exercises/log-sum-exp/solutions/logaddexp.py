import numpy as np


def log_sum_exp(logits):
    return np.logaddexp.reduce(logits, axis=1)
