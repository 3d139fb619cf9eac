import numpy as np


class Standardizer:
    def __init__(self):
        self.mean_ = None
        self.scale_ = None

    def fit(self, X):
        self.mean_ = np.mean(X, axis=0, keepdims=True)
        self.scale_ = np.std(X, axis=0, keepdims=True)
        self.scale_[self.scale_ <= 1e-12 * np.abs(self.mean_)] = 1.0
        return self

    def transform(self, X):
        return (X - self.mean_) / self.scale_
