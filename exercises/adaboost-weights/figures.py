import numpy as np

from grader.plots import bars, figure, line, plot, points

ROUNDS = np.arange(1, 101)
STUMPS = ("Number of stumps", "Kütük sayısı")


def make_rings():
    rng = np.random.default_rng(8)
    angles = rng.uniform(0, 2 * np.pi, 200)
    radii = np.concatenate([rng.normal(0.5, 0.15, 100), rng.normal(2.0, 0.2, 100)])
    X = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return X, np.repeat([-1, 1], 100)


def boost(X, y):
    """Yields each round's alpha, stump and new weights. Of tied stumps the first wins."""
    stumps = []
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        thresholds = [*(values[:-1] + values[1:]) / 2, values[-1]]
        stumps += [(feature, t, polarity) for t in thresholds for polarity in (1, -1)]
    features, thresholds, polarities = map(np.array, zip(*stumps, strict=True))
    wrong = (y != np.where(X[:, features] > thresholds, polarities, -polarities).T).astype(float)
    weights = np.full(len(y), 1 / len(y))
    for _ in ROUNDS:
        best = (wrong @ weights).round(12).argmin()
        error = wrong[best] @ weights
        weights = weights / np.where(wrong[best], 2 * error, 2 * (1 - error))
        yield 0.5 * np.log((1 - error) / error), stumps[best], weights


@figure("Two rings", tr="İki halka")
def rings():
    X, y = make_rings()
    return plot(
        points(*X[y < 0].T, ("Inner ring, -1", "İç halka, -1")),
        points(*X[y > 0].T, ("Outer ring, +1", "Dış halka, +1")),
        x_label="X[:, 0]",
        y_label="X[:, 1]",
        same_scale=True,
    )


@figure("Accuracy against the number of stumps", tr="Kütük sayısına göre doğruluk")
def accuracy():
    X, y = make_rings()
    right = np.zeros(len(ROUNDS))
    for fold in range(5):
        test = np.arange(200) % 100 // 20 == fold
        rounds = boost(X[~test], y[~test])
        votes = [alpha * np.where(X[test, f] > t, p, -p) for alpha, (f, t, p), _ in rounds]
        right += (np.sign(np.cumsum(votes, axis=0)) == y[test]).sum(axis=1)
    return plot(
        line(ROUNDS, right / 200, ("Least-error stumps", "En az hatalı kütükler")),
        points([1, 5, 20, 50, 100], [0.68, 0.855, 0.985, 0.985, 0.985], "scikit-learn"),
        x_label=STUMPS,
        y_label=("5-fold accuracy", "5 katlı doğruluk"),
    )


@figure("Ten wrong labels gather weight", tr="On yanlış etiket ağırlık topluyor")
def label_noise():
    X, y = make_rings()
    flipped = np.arange(200) % 20 == 0

    def share(labels):
        return [weights[flipped].sum() for _, _, weights in boost(X, labels)]

    return plot(
        line(ROUNDS, share(np.where(flipped, -y, y)), ("Labels flipped", "Etiketleri ters")),
        line(ROUNDS, share(y), ("Labels right", "Etiketleri doğru")),
        x_label=STUMPS,
        y_label=("Total weight of the ten points", "On noktanın toplam ağırlığı"),
    )


@figure("The weights before and after", tr="Önceki ve sonraki ağırlıklar")
def before_and_after(solution, reference):
    weights = np.array([0.1, 0.4, 0.05, 0.2, 0.25])
    labels = np.array([1, 1, -1, -1, 1]), np.array([-1, 1, -1, 1, 1])
    names = [f"{i} {'✓' if right else '✗'}" for i, right in enumerate(np.equal(*labels))]
    return plot(
        bars(names, weights, ("Before", "Önceki")),
        bars(names, reference.update_weights(weights, *labels)[1], ("Expected", "Beklenen")),
        bars(names, solution.update_weights(weights, *labels)[1], ("Yours", "Seninki")),
        x_label=("Sample (✗: misclassified)", "Örnek (✗: yanlış sınıflandırılan)"),
        y_label=("Weight", "Ağırlık"),
    )
