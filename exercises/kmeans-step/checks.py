import numpy as np

from grader.kit import check, compare

X = np.array([[0.0, 1], [1, 0], [2, 5], [3, 3], [6, 1], [9, 2], [8, 6], [1, 8]])
START = np.array([[0.0, 0], [8, 3], [3, 7.5]])
ONE_FAR = np.array([[1.0, 2], [12, 10], [7, 3]])


@check("Every cluster gets a sample", tr="Her kümeye örnek düşüyor", weight=3)
def full_clusters(solution):
    four = np.array([[0.0, 1.0], [2.0, 5.0], [1.0, 0.0], [9.0, 2.0]])
    compare(solution.kmeans_step, four, np.array([[1.0, 2.0], [7.0, 4.0]]))
    compare(solution.kmeans_step, X, START)
    compare(solution.kmeans_step, four, np.array([[1.0, -1.0], [1.0, 2.0]]))
    # A sample that repeats and lies on a centroid, and one that is far from both.
    awkward = np.array([[1.0, 2.0], [1.0, 2.0], [2.0, 5.0], [70000.0, 30000.0]])
    compare(solution.kmeans_step, awkward, np.array([[1.0, 2.0], [7.0, 4.0]]))


@check("One cluster, one sample each", tr="Tek küme, her kümeye tek örnek")
def edge_shapes(solution):
    compare(solution.kmeans_step, np.array([[1.0], [2.0], [6.0]]), np.array([[0.0]]))
    compare(solution.kmeans_step, np.array([[9.0, 2.0], [1.0, 8.0], [0.0, 1.0]]), START)
    compare(solution.kmeans_step, np.array([[8.0, 4.0], [0.0, 0.0]]), ONE_FAR[[0, 2]])


@check("An empty cluster", tr="Boş bir küme", weight=2)
def empty_cluster(solution):
    for centroids in [ONE_FAR, ONE_FAR[[0, 2, 1]]]:
        compare(solution.kmeans_step, X, centroids)
        # Any finite answer passes this call, which tells NaN from other ways of being wrong.
        compare(solution.kmeans_step, X, centroids, by=lambda *_: None)


@check("Random samples", tr="Rastgele örnekler", weight=2, hidden=True)
def random_samples(solution, rng):
    for n, k, d in [(1, 1, 3), (5, 5, 5), (30, 2, 1), (300, 6, 4)]:
        samples = rng.normal(0, 3, (n, d))
        compare(solution.kmeans_step, samples, samples[:k] + rng.normal(0, 0.3, (k, d)))
    # Samples repeat, and the centroids start on three of them, in very small and very large units.
    for unit in (1e-5, 1e9):
        points = unit * rng.uniform(1, 9, (8, 2))
        points[-1] = 1.01 * points[2]  # So that the first centroid does not take all the others.
        samples = rng.permutation(points.repeat(np.arange(1, 9), axis=0))
        compare(solution.kmeans_step, samples, points[:3])


@check("Random samples, empty clusters", tr="Rastgele örnekler, boş kümeler", hidden=True)
def random_empty_clusters(solution, rng):
    for n, k, d in [(1, 4, 2), (3, 7, 3), (80, 5, 2)]:
        centroids = rng.normal(0, 3, (k, d))
        centroids[[0, -1]] += 40
        compare(solution.kmeans_step, rng.normal(0, 3, (n, d)), centroids)
