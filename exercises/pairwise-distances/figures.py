import numpy as np

from grader.plots import figure, heatmap, plot

A = np.array([[0.0, 0.0], [3.0, 4.0]])
B = np.array([[3.0, 4.0], [6.0, 8.0], [3.0, 0.0]])


@figure("Your distances and the right ones", tr="Senin uzaklıkların ve doğruları")
def distances(solution, reference):
    for source, whose in [(solution, ("Yours", "Seninki")), (reference, ("Right", "Doğrusu"))]:
        yield plot(
            heatmap(source.pairwise_distances(A, B), ("Distance", "Uzaklık")),
            x_label=("Point of B", "B'deki nokta"),
            y_label=("Point of A", "A'daki nokta"),
            caption=whose,
        )
