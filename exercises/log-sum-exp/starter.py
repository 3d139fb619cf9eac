import numpy as np


def log_sum_exp(logits):
    # logits: (n, k) -> (n,)
    raise NotImplementedError
