import scipy.special


def softmax(logits):
    return scipy.special.softmax(logits, axis=1)
