import numpy as np

from grader.plots import figure, plot, points


@figure("New data that lies to one side", tr="Bir yana kaymış yeni veri")
def new_data(reference):
    rng = np.random.default_rng(0)
    train = rng.normal([40, 300], [8, 50], (60, 2))
    new = rng.normal([62, 420], [3, 20], (15, 2))
    scaler, refitted = reference.Standardizer(), reference.Standardizer()
    scaler.fit(train)
    refitted.fit(new)
    return plot(
        points(*scaler.transform(train).T, ("Training data", "Eğitim verisi")),
        points(*scaler.transform(new).T, ("New, training statistics", "Yeni, eğitim değerleriyle")),
        points(*refitted.transform(new).T, ("New, own statistics", "Yeni, kendi değerleriyle")),
        x_label=("Column 0", "Sütun 0"),
        y_label=("Column 1", "Sütun 1"),
        same_scale=True,
    )
