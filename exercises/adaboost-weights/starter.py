import numpy as np


def update_weights(weights, y_true, y_pred):
    # weights, y_true, y_pred: (n,) -> (alpha, new_weights)
    raise NotImplementedError
