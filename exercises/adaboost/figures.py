import numpy as np

from grader.plots import figure, heatmap, line, plot, points

EDGE, CELLS = 2.7, 32
SIZES = [1, 5, 20, 50, 100]


def make_rings():
    rng = np.random.default_rng(8)
    angles = rng.uniform(0, 2 * np.pi, 200)
    radii = np.concatenate([rng.normal(0.5, 0.15, 100), rng.normal(2.0, 0.2, 100)])
    X = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return X, np.repeat([-1, 1], 100)


@figure(
    "Your ensemble on the rings, round by round", tr="Modelin halkaları her turda nasıl ayırıyor"
)
def rounds(solution):
    X, y = make_rings()
    model = solution.adaboost_fit(X, y, 20)
    centres = ((np.arange(CELLS) + 0.5) / CELLS * 2 - 1) * EDGE
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(centres, centres)])
    for count in (1, 2, 3, 4, 5, 6, 8, 12, 20):
        so_far = model[:count]
        regions = np.reshape(solution.adaboost_predict(so_far, grid), (CELLS, CELLS))
        right = np.sum(solution.adaboost_predict(so_far, X) == y)
        margins = y * sum(a * np.where(X[:, int(f)] > t, p, -p) for a, f, t, p in so_far)
        weights = np.exp(margins.min() - margins)
        sizes = np.maximum(weights / weights.mean(), 0.01).round(2)
        yield plot(
            heatmap(
                regions, ("Your prediction", "Senin tahminin"), x=(-EDGE, EDGE), y=(-EDGE, EDGE)
            ),
            points(*X[y < 0].round(2).T, ("Inner ring, -1", "İç halka, -1"), sizes=sizes[y < 0]),
            points(*X[y > 0].round(2).T, ("Outer ring, +1", "Dış halka, +1"), sizes=sizes[y > 0]),
            x_label="X[:, 0]",
            y_label="X[:, 1]",
            caption=(
                f"After round {count}, {right} of 200 points are right. A point's area is the "
                "weight that your stumps and alphas give it for the next round.",
                f"{count}. turdan sonra 200 noktanın {right} tanesi doğru. Bir noktanın alanı, "
                "kütüklerine ve alpha'larına göre sonraki turda alacağı ağırlığı gösterir.",
            ),
            same_scale=True,
            step=(f"Round {count}", f"{count}. tur"),
        )


def cross_validated(booster):
    X, y = make_rings()
    right = np.zeros(len(SIZES))
    for fold in range(5):
        test = np.arange(200) % 100 // 20 == fold
        model = booster.adaboost_fit(X[~test], y[~test], SIZES[-1])
        right += [np.sum(booster.adaboost_predict(model[:n], X[test]) == y[test]) for n in SIZES]
    return right / 200


@figure("Your cross-validated accuracy", tr="Modelinin çapraz doğrulama sonuçları")
def accuracy(solution, reference):
    yours = cross_validated(solution)
    final = 100 * yours[-1]
    return plot(
        line(SIZES, cross_validated(reference), ("Expected", "Beklenen")),
        line(SIZES, yours, ("Yours", "Seninki")),
        x_label=("Number of stumps", "Kütük sayısı"),
        y_label=("5-fold accuracy", "5 katlı doğruluk"),
        caption=(
            f"With {SIZES[-1]} stumps, yours gets {final:.1f}% of the points right. Correct "
            "solutions differ a little, since they place thresholds and break ties differently.",
            f"{SIZES[-1]} kütükle modelin noktaların %{final:.1f}".replace(".", ",")
            + " kadarını doğru bildi. Eşiğin yeri ve eşitlikte seçilen kütük değişebildiği için "
            "doğru çözümler de biraz farklı çıkar.",
        ),
    )
