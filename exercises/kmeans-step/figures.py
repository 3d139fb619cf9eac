import numpy as np

from grader.plots import figure, plot, points

X = np.array([[0.0, 1], [1, 0], [2, 5], [3, 3], [6, 1], [9, 2], [8, 6], [1, 8]])
START = np.array([[0.0, 0], [8, 3], [3, 7.5]])
ONE_FAR = np.array([[1.0, 2], [12, 10], [7, 3]])


@figure("Your clusters, and where the centroids go", tr="Senin kümelerin ve merkezlerin yeni yeri")
def clusters(solution, reference):
    for centroids, caption in [
        (START, ("Three clusters", "Üç küme")),
        (ONE_FAR, ("Centroid 1 should get no sample", "1 numaralı merkez hiç örnek almamalı")),
    ]:
        labels, moved = map(np.asarray, solution.kmeans_step(X, centroids))
        right = reference.kmeans_step(X, centroids)[1]
        yield plot(
            *(points(*X[labels == j].T, (f"Cluster {j}", f"Küme {j}")) for j in range(3)),
            points(*centroids.T, ("Old centroids", "Eski merkezler")),
            points(*right.T, ("Right centroids", "Doğru merkezler")),
            points(*moved.T, ("Your centroids", "Senin merkezlerin")),
            caption=caption,
            same_scale=True,
        )
