"""Tables of curves whose formula is known."""

import csv

import numpy as np

HEADERS = ["Run", "friction", "load [kPa]", "strain [%]", "stress [kPa]"]


def stress(friction, load, strain):
    return load * (0.5 + friction) * np.tanh(strain / (1 + 2 * friction))


def settings(runs, seed=0):
    random = np.random.default_rng(seed)
    steps = np.array([random.permutation(runs) for _ in range(2)]) / (runs - 1)
    return np.column_stack([0.1 + 0.7 * steps[0], 50 + 150 * steps[1]]).round(3).tolist()


def long_rows(runs=12, seed=0, grid=lambda run: np.linspace(0, 8, 17), formula=stress):
    return [
        [run + 1, friction, load, float(x), float(y)]
        for run, (friction, load) in enumerate(settings(runs, seed))
        for path in [grid(run)]
        for x, y in zip(path, formula(friction, load, path), strict=True)
    ]


def write(path, headers, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headers, *rows])
    return path


def with_peaks(rows):
    """And a number beside each curve."""
    peaks = {row[0]: max(other[4] for other in rows if other[0] == row[0]) for row in rows}
    return [*HEADERS, "peak stress [kPa]"], [[*row, peaks[row[0]]] for row in rows]


def there_and_back(run):
    return np.r_[np.linspace(0, 8, 13), np.linspace(8, 4, 9)[1:]]


def with_unloading(friction, load, path):
    top = int(path.argmax())
    y = stress(friction, load, path)
    return np.where(np.arange(len(path)) <= top, y, y[top] * (1 - (path[top] - path) / 5))
