import numpy as np


class Standardizer:
    def fit(self, X):
        # X: (n, d)
        raise NotImplementedError

    def transform(self, X):
        # X: (m, d) -> (m, d)
        raise NotImplementedError
