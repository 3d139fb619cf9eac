import numpy as np


def softmax(logits):
    # logits: (n, k) -> (n, k)
    raise NotImplementedError
