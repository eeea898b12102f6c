"""The Surrogate workspace and its commands, on a made-up table of mixer runs."""

import threading
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QGraphicsView, QTableView

from tests.benchmarks.features.tour import clean, finish
from tests.benchmarks.features.user import MOVING_ON

USUAL_ROWS = 1000
INPUTS = {
    "speed [rpm]": (10, 90),
    "fill [%]": (20, 70),
    "size ratio": (1, 4),
    "friction": (0.1, 0.9),
    "cohesion [kPa]": (0, 5),
    "blade angle [deg]": (15, 75),
    "time [s]": (30, 300),
}
BLADES = {"ribbon": 0, "paddle": 4, "plough": 7}
EXPORTS = {"Excel workbook (": "xlsx", "Python script": "py", "scikit-learn pipeline": "joblib"}


def make_inputs(folder, scale):
    count, random = USUAL_ROWS * scale, np.random.default_rng([8, scale])
    runs = _runs(count, random)
    for column, cell in ((1, ""), (3, "n/a"), (4, "1,5"), (8, "failed"), (8, "85")):
        runs[random.integers(count, size=2), column] = cell
    headers = [*INPUTS, "blade", "torque [N m]"]
    for name, cells in (("runs.csv", runs), ("new.csv", _runs(count, random)[:, :-1])):
        np.savetxt(folder / name, cells, "%s", ";", header=";".join(headers[: cells.shape[1]]), comments="")
    return f"{count:,} runs"


def _runs(count, random):
    shares, blades = random.uniform(size=(count, len(INPUTS))), random.choice(list(BLADES), count)
    speed, fill, ratio, friction, cohesion, angle, _ = shares.T
    torque = 20 + 30 * fill * np.sqrt(friction + 0.2) + 8 * np.tanh(4 * speed - 2) + 12 * cohesion / (1 + 2 * ratio)
    torque += 5 * np.sin(3 * angle) + [BLADES[blade] for blade in blades] + random.normal(0, 0.5, count)
    low, high = np.transpose(list(INPUTS.values()))
    return np.column_stack([(low + shares * (high - low)).round(3), blades, torque.round(2)])


def on_the_command_line(terminal):
    terminal.run("Load", "inspect runs.csv")
    terminal.run("Whole fit, saved", "fit runs.csv --target torque --out runs.grainfit")
    terminal.run("Predict a file", "predict runs.grainfit new.csv --out predicted.csv")
    for suffix in EXPORTS.values():
        terminal.run("Export a model", f"export runs.grainfit --out model.{suffix}")
    terminal.run("Calibrate", "optimise runs.grainfit --match torque=45 --out calibrated.csv")
    terminal.run("Report", "report runs.grainfit --out runs.pdf")


def in_the_window(user):
    user.choose("Load", "Open…", file="runs.csv")
    clean(user)
    user.view_tabs()
    _exclude_a_row(user)
    user.choose("Exclude a row, undo", "Undo")
    user.press(MOVING_ON, "Models")
    _fit(user)
    _use(user)
    finish(user)
    _cancel(user)


def _exclude_a_row(user):
    user.do("Exclude a row, undo", partial(user.find(QTableView).selectRow, 3))
    user.press("Exclude a row, undo", "Exclude")


def _fit(user):
    def reached(part):
        modelling = user.study.modelling
        return getattr(modelling.evaluation(modelling.targets[0]), part, None) is not None

    user.press("Compare the models", "Cross-validate")
    user.press("Final model", "Evaluate", until=partial(reached, "final"))
    user.do("SHAP and Sobol", until=partial(reached, "shapley"))
    user.do("Learning curve")
    user.view_tabs()


def _use(user):
    user.press(MOVING_ON, "Use")
    chart = user.find(QGraphicsView).viewport()
    ends = (QPoint(x, chart.height() // 6) for x in (chart.width() // 8, chart.width() // 4))
    before = user.study
    user.drag("Profiler", chart, *ends)
    assert user.study is not before, "the drag missed the profiler's chart"
    user.open_tab("Contour map", "Contour map")
    user.choose("Save a chart", "Edit and export", user.find(QGraphicsView))
    for kind in ("PDF", "SVG", "PNG"):
        user.pick("Save a chart", "Format", kind)
        user.press("Save a chart", "Save", file=f"map.{kind.lower()}")
    user.press("Save a chart", "Close")
    user.view_tabs()
    user.open_tab(MOVING_ON, "Predict")
    user.press("Predict a file", "Predict a file", file="new.csv")
    user.press("Save the predictions as .xlsx", "Save predictions", file="predicted.xlsx")
    for item, suffix in EXPORTS.items():
        user.choose("Export a model", item, user.window, file=f"window.{suffix}")
    user.press(MOVING_ON, "Find best settings")
    user.type("Calibrate", "Match", "45")


def _cancel(user):
    user.press(MOVING_ON, "Surrogate")
    clean(user)
    _exclude_a_row(user)
    user.press(None, "Cross-validate", until=lambda: True)
    user.wait(None, 1)
    (job,) = (thread for thread in threading.enumerate() if thread.name.endswith(".fit"))
    user.press("Cancel", "Cancel", until=lambda: not job.is_alive())
