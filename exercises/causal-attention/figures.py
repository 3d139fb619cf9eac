import numpy as np

from grader.plots import figure, heatmap, plot

Q = np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 1.0], [2.0, -1.0]])
K = np.array([[1.0, 2.0], [2.0, 1.0], [0.0, 1.0], [1.0, 0.0]])


@figure("Your attention weights", tr="Senin attention ağırlıkların")
def weights(solution, reference):
    """With the identity for V, the output is the table of weights."""
    yours = solution.causal_attention(Q, K, np.eye(4))
    leaks = np.triu(np.abs(yours) > 1e-9, 1)
    en, tr = (
        "Each row should sum to 1 and end at the diagonal.",
        "Her satır köşegende bitmeli ve toplamı 1 olmalı.",
    )
    if leaks.any():
        en = "✗: a token looks at a later one. Every weight above the diagonal must be 0."
        tr = "✗: token kendinden sonrakine bakıyor. Köşegenin üstündeki her ağırlık 0 olmalı."
    return plot(
        heatmap(reference.causal_attention(Q, K, np.eye(4)), ("Expected", "Beklenen")),
        heatmap(yours, ("Yours", "Seninki"), wrong=leaks),
        x_label=("Token looked at", "Bakılan token"),
        y_label=("Token looking", "Bakan token"),
        colour_label=("Weight", "Ağırlık"),
        caption=(f"The output for V = np.eye(4). {en}", f"V = np.eye(4) için çıktı. {tr}"),
    )
