"""Curves and calibration, and their commands, on a made-up compression test of five parameters."""

import numpy as np

from tests.benchmarks.features.tour import report, save_and_reopen
from tests.benchmarks.features.user import MOVING_ON

USUAL_RUNS, STRAINS = 50, np.linspace(0.2, 10, 50)
PARAMETERS = {
    "stiffness [MPa]": (20, 120),
    "sliding": (0.1, 0.9),
    "rolling": (0, 0.5),
    "cohesion [kPa]": (0, 20),
    "damping": (0.05, 0.6),
}
CURVE = "strain [%],stress [kPa]"


def make_inputs(folder, scale):
    count, random = USUAL_RUNS * scale, np.random.default_rng([19, scale])
    low, high = np.transpose(list(PARAMETERS.values()))
    shares = random.uniform(size=(count, len(PARAMETERS)))
    rows = [
        [run, *(low + each * (high - low)), *point]
        for run, each in enumerate(shares, 1)
        for point in _curve(each, random)
    ]
    np.savetxt(folder / "runs.csv", rows, "%.5g", ",", header=",".join(["run", *PARAMETERS, CURVE]), comments="")
    np.savetxt(folder / "lab.csv", _curve([0.4, 0.55, 0.3, 0.6, 0.5], random), "%.4g", ",", header=CURVE, comments="")
    return f"{count} curves"


def _curve(shares, random):
    stiffness, sliding, rolling, cohesion, damping = shares
    rise = STRAINS * (0.3 + stiffness)
    residual = 80 + 120 * np.sqrt(sliding + 0.1) * (1 + 0.5 * rolling)
    stress = residual * np.tanh(rise) + (20 + 60 * cohesion) * rise * np.exp(-rise / (2 + 0.3 * damping))
    return np.column_stack([STRAINS, stress + random.normal(0, 1.5, len(STRAINS))])


def on_the_command_line(terminal):
    terminal.run("Model a curve", "fit runs.csv --along strain --target stress --out runs.grainfit")
    measured = "calibrate runs.grainfit --curve stress=lab.csv"
    terminal.run("Calibrate to a curve", f"{measured} --out sand.grainfit")
    terminal.run("Runs that would help most", f"{measured} --next-runs next.csv")
    terminal.run("Report", "report sand.grainfit --out sand.pdf")


def in_the_window(user):
    user.choose("Load", "Open…", file="runs.csv")
    user.press(MOVING_ON, "Clean")
    user.press("Model a curve", "Evaluate")
    user.view_tabs()
    user.press(MOVING_ON, "Use")
    before = user.study
    user.slide("Profiler", "sliding, slider")
    assert user.study is not before, "the drag missed the slider"
    user.press(MOVING_ON, "Calibration")
    user.press(MOVING_ON, "Load curves", file="lab.csv")
    user.press("Calibrate to a curve", "Parameters")
    user.view_tabs()
    user.press("Runs that would help most", "Save a sheet", file="window.csv")
    user.press(MOVING_ON, "Verify")
    report(user)
    save_and_reopen(user)
