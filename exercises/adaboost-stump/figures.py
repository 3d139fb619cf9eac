import numpy as np

from grader.plots import figure, heatmap, line, plot, points


def predict(stump, X):
    feature, threshold, polarity = stump
    return np.where(X[..., int(feature)] > threshold, polarity, -polarity)


@figure("Your stump beside a best one", tr="Senin kütüğün ve en iyi kütüklerden biri")
def stumps(solution, reference):
    X = np.column_stack([[6, 1, 4, 7, 5, 2, 3], [5, 6, 4, 3, 7, 2, 1]]).astype(float)
    y = np.array([-1, 1, -1, 1, -1, 1, -1])
    weights = np.array([0.12, 0.18, 0.16, 0.26, 0.06, 0.18, 0.04])

    def boundary(stump, en, tr):
        feature, threshold, polarity = stump
        error = weights @ (predict(stump, X) != y)
        ends = [np.clip(threshold, 0, 8)] * 2, [0, 8]
        side = f"X[:, {int(feature)}] {'>' if polarity > 0 else '≤'} {threshold:.3g}"
        words = (
            f"{en}: +1 where {side}; weighted error {error:.2f}",
            f"{tr}: {side} ise +1; ağırlıklı hata {error:.2f}".replace(".", ","),
        )
        return line(*(ends[::-1] if feature else ends), words, markers=False)

    yours = solution.best_stump(X, y, weights)
    centres = np.arange(0.05, 8, 0.1)
    sides = predict(yours, np.stack(np.meshgrid(centres, centres), axis=-1))
    return plot(
        heatmap(sides, ("Your prediction", "Senin tahminin"), x=(0, 8), y=(0, 8)),
        points(*X[y < 0].T, "y = -1", sizes=weights[y < 0]),
        points(*X[y > 0].T, "y = +1", sizes=weights[y > 0]),
        boundary(reference.best_stump(X, y, weights), "Expected", "Beklenen"),
        boundary(yours, "Yours", "Seninki"),
        x_label="X[:, 0]",
        y_label="X[:, 1]",
        caption=(
            "This figure always uses these seven points, so its errors may differ from those in "
            "the example above. A point's area is its weight.",
            "Bu şekil hep bu yedi noktayı kullanır; bu yüzden hatalar yukarıdaki örnektekilerden "
            "farklı olabilir. Bir noktanın alanı, ağırlığını gösterir.",
        ),
        same_scale=True,
    )
