import numpy as np


def cross_entropy(logits, labels):
    true_scores = np.take_along_axis(logits, labels[:, None], axis=1)[:, 0]
    return float(np.mean(np.logaddexp.reduce(logits, axis=1) - true_scores))
