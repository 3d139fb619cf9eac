import numpy as np


class Standardizer:
    def fit(self, X):
        mean = X.mean(axis=0)
        variance = X.var(axis=0)
        std = np.sqrt(variance)
        scale = std + 1e-8
        self.mean, self.scale = mean, scale

    def transform(self, X):
        centred = X - self.mean
        return centred / self.scale
