import numpy as np


def cross_entropy(logits, labels):
    # logits: (n, k) floats, labels: (n,) integers -> one number
    raise NotImplementedError
