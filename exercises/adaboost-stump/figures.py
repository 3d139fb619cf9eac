import numpy as np

from grader.plots import figure, line, plot, points


@figure("Your stump beside a best one", tr="Senin kütüğün ve en iyi kütüklerden biri")
def stumps(solution, reference):
    X = np.column_stack([[6, 1, 4, 7, 5, 2, 3], [5, 6, 4, 3, 7, 2, 1]]).astype(float)
    y = np.array([-1, 1, -1, 1, -1, 1, -1])
    weights = np.array([0.12, 0.18, 0.16, 0.26, 0.06, 0.18, 0.04])

    def boundary(stump, en, tr):
        feature, threshold, polarity = stump
        error = weights @ (np.where(X[:, int(feature)] > threshold, polarity, -polarity) != y)
        ends = [np.clip(threshold, 0, 8)] * 2, [0, 8]
        words = f"{en}: error {error:.2f}", f"{tr}: hata {error:.2f}".replace(".", ",")
        return line(*(ends[::-1] if feature else ends), words)

    return plot(
        points(*X[y < 0].T, "y = -1", sizes=weights[y < 0]),
        points(*X[y > 0].T, "y = +1", sizes=weights[y > 0]),
        boundary(reference.best_stump(X, y, weights), "Best", "En iyisi"),
        boundary(solution.best_stump(X, y, weights), "Yours", "Seninki"),
        x_label="X[:, 0]",
        y_label="X[:, 1]",
        caption=("A point's area is its weight.", "Bir noktanın alanı, ağırlığını gösterir."),
        same_scale=True,
    )
