import numpy as np

from grader.plots import figure, heatmap, plot


def weights_of(module):
    """With the identity for V, the output is the table of weights."""
    Q = np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 1.0], [2.0, -1.0]])
    K = np.array([[1.0, 2.0], [2.0, 1.0], [0.0, 1.0], [1.0, 0.0]])
    return plot(
        heatmap(module.causal_attention(Q, K, np.eye(4)), ("Weight", "Ağırlık")),
        x_label=("Token looked at (key)", "Bakılan token (anahtar)"),
        y_label=("Token looking (query)", "Bakan token (sorgu)"),
        caption=(
            "The output for V = np.eye(4). Each row should sum to 1 and end at the diagonal.",
            "V = np.eye(4) için çıktı. Her satır köşegende bitmeli ve toplamı 1 olmalı.",
        ),
    )


@figure("Your attention weights", tr="Senin attention ağırlıkların")
def your_weights(solution):
    return weights_of(solution)


# Taking `solution` is what puts a figure in the report.
@figure("The right weights", tr="Doğru ağırlıklar")
def right_weights(solution, reference):
    return weights_of(reference)
