import numpy as np

from grader.kit import check, compare

A = np.array([[0.0, 0.0], [3.0, 4.0]])
B = np.array([[3.0, 4.0], [6.0, 8.0], [3.0, 0.0]])


@check("Small sets", tr="Küçük kümeler", weight=2)
def small_sets(solution):
    square = np.array([[1.0, 0.0], [-1.0, 2.0]]), np.array([[4.0, 4.0], [3.0, -3.0]])
    compare(solution.pairwise_distances, *square)
    compare(solution.pairwise_distances, A, B)


@check("One point, one coordinate", tr="Tek nokta, tek koordinat")
def edge_shapes(solution):
    compare(solution.pairwise_distances, np.array([[1.0, 2.0, 2.0]]), np.array([[3.0, 5.0, 8.0]]))
    compare(solution.pairwise_distances, np.array([[1.0], [4.0], [-2.0]]), np.array([[0.5]]))


@check("Points that nearly coincide", tr="Neredeyse çakışan noktalar")
def close_points(solution):
    # Chosen so that the dot-product formula falls below 0 in whatever order it is summed.
    points = np.round([4.3, 0.6] + 1e-8 * np.arange(7)[:, None], 8)
    compare(solution.pairwise_distances, points[:4], points[4:])
    compare(solution.pairwise_distances, np.array([[4.0, 1.0]]), np.array([[4.00003, 1.0]]))


@check("Random sets", tr="Rastgele kümeler", weight=2, hidden=True)
def random_sets(solution, rng):
    for n, m, d in [(1, 7, 3), (6, 1, 2), (5, 5, 5), (4, 9, 1), (60, 40, 12)]:
        compare(solution.pairwise_distances, rng.normal(0, 3, (n, d)), rng.normal(1, 3, (m, d)))


@check("Random sets with shared points", tr="Ortak noktalı rastgele kümeler", hidden=True)
def shared_points(solution, rng):
    points = rng.normal(0, 3, (60, 4))
    compare(solution.pairwise_distances, points, points)
    compare(solution.pairwise_distances, points, rng.permutation(points) + 1e-9)
    compare(solution.pairwise_distances, points[:5], points[:5] + 1e-3)
