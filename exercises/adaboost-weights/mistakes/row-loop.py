import numpy as np


def update_weights(weights, y_true, y_pred):
    wrong = y_true != y_pred
    error = sum(weights[i] for i in range(len(weights)) if wrong[i])
    odds = (1 - error) / error
    alpha = 0.5 * np.log(odds)
    agreement = np.where(wrong, -1, 1)
    factors = np.exp(-alpha * agreement)
    scaled = weights * factors
    new_weights = scaled / scaled.sum()
    return alpha, new_weights
