import numpy as np


class Standardizer:
    def fit(self, X):
        mean = X.mean(axis=0)
        # A shift keeps the variance. Without it, a constant 0.1 would not give exactly 0.
        variance = (X - X[0]).var(axis=0)
        std = np.sqrt(variance)
        scale = np.where(std == 0, 1.0, std)
        self.mean, self.scale = mean, scale

    def transform(self, X):
        X -= self.mean
        centred = X
        return centred / self.scale
