import numpy as np

from grader.plots import figure, line, plot, points

X = np.array([[0.0, 1], [1, 0], [2, 5], [3, 3], [6, 1], [9, 2], [8, 6], [1, 8]])
START = np.array([[0.0, 0], [8, 3], [3, 7.5]])
ONE_FAR = np.array([[1.0, 2], [12, 10], [7, 3]])


@figure("Your clusters, and where the centroids go", tr="Senin kümelerin ve merkezlerin yeni yeri")
def clusters(solution, reference):
    for centroids, en, tr in [
        (START, "Three clusters.", "Üç küme."),
        (ONE_FAR, "Centroid 1 should get no sample.", "1 numaralı merkez hiç örnek almamalı."),
    ]:
        labels, moved = map(np.asarray, solution.kmeans_step(X, centroids))
        expected = reference.kmeans_step(X, centroids)[1]
        # With a centroid missing, there is no telling which old one a new one came from.
        ends = moved if moved.shape == centroids.shape else centroids
        lost = ~np.isfinite(ends).all(axis=1)
        for j in np.flatnonzero(lost):
            en += f" Your centroid {j} is {moved[j].tolist()}."
            tr += f" Senin {j} numaralı merkezin {moved[j].tolist()} çıktı."
        moves = np.stack([centroids, ends, np.full_like(centroids, np.nan)], axis=1).reshape(-1, 2)
        yield plot(
            *(points(*X[labels == j].T, (f"Cluster {j}", f"Küme {j}")) for j in range(3)),
            line(*moves.T, ("Old to new", "Eskiden yeniye"), markers=False),
            points(*centroids.T, ("Old centroid", "Eski merkez"), marker="box"),
            points(*expected.T, ("Expected centroid", "Beklenen merkez"), marker="ring"),
            points(*moved.T, ("Your centroid", "Senin merkezin"), marker="star"),
            points(*centroids[lost].T, ("Became NaN or ∞", "NaN ya da ∞ oldu"), marker="cross"),
            caption=(en, tr),
            same_scale=True,
        )
