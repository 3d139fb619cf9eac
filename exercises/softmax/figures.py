import numpy as np

from grader.plots import bars, figure, plot


@figure("Your probabilities beside the expected ones", tr="Senin olasılıkların ve beklenenler")
def probabilities(solution, reference):
    scores = np.array([[2.0, 1.0, 0.0], [0.0, 3.0, 1.5]])
    far_apart = np.array([[1000.0, 1001.0], [-1000.0, -1002.0]])
    for logits, row in [(scores, 0), (scores, 1), (far_apart, 0), (far_apart, 1)]:
        names = [f"{score:g}" for score in logits[row]]
        yield plot(
            bars(names, reference.softmax(logits)[row], ("Expected", "Beklenen")),
            bars(names, solution.softmax(logits)[row], ("Yours", "Seninki")),
            x_label=("Score", "Skor"),
            y_label=("Probability", "Olasılık"),
            caption=f"softmax({logits.tolist()})[{row}]",
        )
