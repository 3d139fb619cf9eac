import numpy as np

from grader.kit import check, compare, expect, expect_close

TRAIN = np.array([[1.0, 10.0], [5.0, 30.0]])
OTHER = np.array([[2.0, 0.25], [4.0, 0.5], [9.0, 1.5]])
CONSTANT = np.array([[0.0, 5.0], [4.0, 5.0]])
NARROW = np.array([[0.00001, 100.0], [0.00005, 300.0]])
NOTE = {"en": "Values above 100 are shown as 100.", "tr": "100'ü aşan değerler 100 olarak yazıldı."}


def fitted(solution, X):
    scaler = solution.Standardizer()
    scaler.fit(X)
    return scaler


def is_only_centred(answer, X):
    # Each epsilon gives a different huge number. Capped, they are all diagnosed alike.
    capped = np.where((answer > 100) & (answer < 1e100), 100, answer)
    note = NOTE if (capped < answer).any() else {}
    expect_close(capped, (X - [2, 5]) / [2, 1], **note)


def is_stretched(answer, X):
    # Each epsilon gives other numbers here too, so only a column that was left as it was fails.
    if np.allclose(answer[:, 0], [-0.00002, 0.00002], atol=0):
        expect_close(answer, np.array([[-1.0, -1.0], [1.0, 1.0]]))


@check("The training data", tr="Eğitim verisi", weight=2)
def training_data(solution):
    for X in [TRAIN, OTHER]:
        compare(fitted(solution, X).transform, X)


@check("New data", tr="Yeni veri", weight=2)
def new_data(solution):
    scaler = fitted(solution, TRAIN)
    for X in [np.array([[7.0, 25.0], [9.0, 0.0]]), np.array([[4.0, 50.0]])]:
        compare(scaler.transform, X)


@check("A constant column, and a narrow one", tr="Sabit bir sütun ve dar bir sütun")
def constant_column(solution):
    scaler = fitted(solution, CONSTANT)
    # Any finite answer passes this call, which tells NaN from other ways of being wrong.
    compare(scaler.transform, CONSTANT, by=lambda *_: None)
    compare(scaler.transform, np.array([[4.0, 5.0], [2.0, 8.0]]), by=is_only_centred)
    compare(fitted(solution, NARROW).transform, NARROW, by=is_stretched)


@check("Fitting again", tr="Yeniden fit")
def fitting_again(solution):
    scaler = fitted(solution, OTHER)
    scaler.fit(TRAIN)
    compare(scaler.transform, TRAIN)


@check("A second object, fitted in between", tr="Arada fit edilen ikinci bir nesne")
def two_objects(solution):
    first = fitted(solution, TRAIN)
    fitted(solution, OTHER)
    compare(first.transform, TRAIN)


@check("Random data", tr="Rastgele veri", weight=3, hidden=True)
def random_data(solution, rng):
    scaler = solution.Standardizer()
    for n, m, d in [(6, 6, 6), (1, 3, 4), (9, 1, 1), (64, 20, 8)]:
        X = rng.normal(3, 2, (n, d)) * np.geomspace(0.1, 100, d)
        if n == 64:  # Whole numbers and a power of two: every formula gives exactly 0.
            X[:, 2::3] = rng.integers(-9, 10, 2)
        scaler.fit(X)
        compare(scaler.transform, rng.normal(0, 5, (m, d)))
        compare(scaler.transform, X)
    # Columns that only look constant or already standardised, and constants that are not positive.
    X = np.column_stack([[0, 1, 0, 0], [0, 2, -2, 0], [3e-5, -1e-5] * 2, [0] * 4, [-4] * 4])
    new = rng.uniform(3, 9, (6, 5))
    right = (new - X.mean(axis=0)) / [*X.std(axis=0)[:3], 1, 1]
    scaler.fit(X)
    # Within 1%, since an epsilon that is harmless elsewhere shows beside a spread of 0.00002.
    compare(scaler.transform, new, by=lambda Z, _: expect(np.allclose(Z, right, rtol=0.01)))
