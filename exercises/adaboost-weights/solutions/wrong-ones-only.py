import math

import numpy as np


def update_weights(weights, y_true, y_pred, eps=1e-10):
    missed = y_true != y_pred
    error = np.average(missed, weights=weights)
    alpha = math.log((1 - error) / (error + eps)) / 2
    new_weights = weights.copy()
    new_weights[missed] *= math.exp(2 * alpha)
    new_weights /= new_weights.sum()
    return alpha, new_weights
