import numpy as np

from grader.plots import figure, line, plot, points


@figure("Your sigmoid beside the expected one", tr="Senin sigmoid'in ve beklenen")
def curve(solution, reference):
    x = np.linspace(-6, 6, 25)
    smooth = np.linspace(-6, 6, 121)
    return plot(
        line(smooth, reference.sigmoid(smooth), ("Expected", "Beklenen")),
        points(x, solution.sigmoid(x), ("Yours", "Seninki")),
        x_label="x",
        y_label="sigmoid(x)",
    )
