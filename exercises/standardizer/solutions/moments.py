import numpy as np


class Standardizer:
    def fit(self, X):
        # The two moments nearly cancel unless they are taken about a point inside the data.
        self.origin = X[0].copy()
        offsets = X - self.origin
        weights = np.full(len(X), 1 / len(X))
        mean = weights @ offsets
        variance = weights @ offsets**2 - mean**2
        self.slope = np.where(variance > 0, variance, 1.0) ** -0.5
        self.intercept = -mean * self.slope

    def transform(self, X):
        return (X - self.origin) * self.slope + self.intercept
