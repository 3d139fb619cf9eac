import numpy as np


class Standardizer:
    def fit(self, X):
        self.columns = [(column.mean(), column.std() if np.ptp(column) else 1) for column in X.T]

    def transform(self, X):
        return np.column_stack([(X[:, j] - m) / s for j, (m, s) in enumerate(self.columns)])
