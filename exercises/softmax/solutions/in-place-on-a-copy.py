import numpy as np


def softmax(logits, axis=-1):
    result = logits.copy()
    result -= np.max(result, axis=axis).reshape(-1, 1)
    np.exp(result, out=result)
    result /= np.sum(result, axis=axis).reshape(-1, 1)
    return result
