import numpy as np


class Standardizer:
    def fit(self, X):
        weights = np.full(len(X), 1 / len(X))
        mean = weights @ X
        variance = weights @ X**2 - mean**2
        self.slope = np.where(variance > 0, variance, 1.0) ** -0.5
        self.intercept = -mean * self.slope

    def transform(self, X):
        return X * self.slope + self.intercept
