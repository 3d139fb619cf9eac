import numpy as np


def update_weights(weights, y_true, y_pred):
    edge = weights @ (y_true * y_pred)
    return np.arctanh(edge), weights / (1 + edge * y_true * y_pred)
