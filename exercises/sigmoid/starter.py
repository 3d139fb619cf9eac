import numpy as np


def sigmoid(x):
    # x: any shape -> the same shape
    raise NotImplementedError
