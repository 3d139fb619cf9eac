import numpy as np


class Standardizer:
    def fit(self, X):
        mean = X.mean(axis=0)
        # A shift keeps the variance. Without it, a constant 0.1 would not give exactly 0.
        variance = (X - X[0]).var(axis=0)
        std = np.sqrt(variance)
        scale = std
        self.mean, self.scale = mean, scale

    def transform(self, X):
        centred = X - self.mean
        return centred / self.scale
