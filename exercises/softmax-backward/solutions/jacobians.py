import numpy as np


def softmax_backward(probs, grad_probs):
    identity = np.eye(probs.shape[1])
    jacobians = probs[:, :, None] * (identity - probs[:, None, :])
    return np.einsum("ni,nij->nj", grad_probs, jacobians)
