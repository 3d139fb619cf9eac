import numpy as np


class Standardizer:
    def fit(self, X):
        mean = X.mean(axis=0)
        variance = X.var(axis=0)
        std = np.sqrt(variance)
        scale = np.where(std == 0, 1.0, std)
        self.mean, self.scale = mean, scale

    def transform(self, X):
        self.fit(X)
        centred = X - self.mean
        return centred / self.scale
