import numpy as np

from grader.plots import bars, figure, heatmap, line, plot, points


@figure("As the scores spread", tr="Skorlar açıldıkça")
def spreading(solution):
    for gap in (1, 2, 3):
        heights = solution.softmax(np.array([[0.0, gap / 7]]))[0]
        yield plot(bars("ab", heights), caption=f"<b>gap</b> {gap}")


@figure("Curves", tr="Eğriler")
def curves():
    x = np.linspace(-3, 3, 61)
    broken = line(x, np.where(abs(x) < 0.4, np.nan, np.tanh(x)), "tanh")
    few = line([-2, 0, 1, 3], [0.5, -0.5, 0.25, 0.1], ("Few", "Az"))
    return plot(line(x, np.sin(x), "sin"), broken, few, x_label="x", y_label=("Height", "Boy"))


@figure("Groups", tr="Gruplar")
def groups():
    names = ["one", "a rather long name"]
    heights = ([0.5, -0.25], [None, 0.125], [0.3, 0.0], [0.1, 0.7])
    return plot(*(bars(names, row, f"Set {n}") for n, row in enumerate(heights)))


@figure("A matrix", tr="Bir matris")
def matrix():
    return plot(heatmap([[1, 0, 0, -0.3], [0.25, 0.75, None, -1], [0.1, 0.3, 0.6, 0]], "w"))


@figure("A field", tr="Bir alan")
def field(rng):
    x, y = np.meshgrid(*[np.linspace(-2, 2, 40)] * 2)
    inner, outer = rng.normal(0, 0.35, (2, 80)), rng.uniform(-1.9, 1.9, (2, 80))
    for reach in (0.5, 1.0):
        yield plot(
            heatmap(np.sign(np.maximum(abs(x), abs(y)) - reach), "vote", x=(-2, 2), y=(-2, 2)),
            points(*inner, ("Inner", "İç"), sizes=rng.random(80) ** 4),
            points(*outer, ("Outer", "Dış"), sizes=rng.random(80) ** 4),
            same_scale=True,
        )
