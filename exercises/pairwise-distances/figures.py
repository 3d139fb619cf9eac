import numpy as np

from grader.plots import figure, heatmap, plot

A = np.array([[0.0, 0.0], [3.0, 4.0]])
B = np.array([[3.0, 4.0], [6.0, 8.0], [3.0, 0.0]])


@figure("Your distances beside the expected ones", tr="Senin uzaklıkların ve beklenenler")
def distances(solution, reference):
    yours, expected = solution.pairwise_distances(A, B), reference.pairwise_distances(A, B)
    wrong = ~np.isclose(yours, expected) if np.shape(yours) == expected.shape else ()
    return plot(
        heatmap(expected, ("Expected", "Beklenen")),
        heatmap(yours, ("Yours", "Seninki"), wrong=wrong),
        x_label=("Point of B", "B'deki nokta"),
        y_label=("Point of A", "A'daki nokta"),
        colour_label=("Distance", "Uzaklık"),
        caption=f"A = {A.astype(int).tolist()}, B = {B.astype(int).tolist()}",
    )
