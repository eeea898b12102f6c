"""A table of 40 inputs, with two responses or twenty. Three quick models stand for all, whose time grows in step."""

from dataclasses import replace

import numpy as np

from tests.benchmarks.features.tour import clean, report, save_and_reopen
from tests.benchmarks.features.user import MOVING_ON

RUNS, INPUTS, USUAL_RESPONSES = 200, 40, 2
MODELS = ("Lasso", "Linear regression", "Regression equation")


def make_inputs(folder, scale):
    count, random = USUAL_RESPONSES * scale, np.random.default_rng([19, scale])
    x = random.uniform(1, 10, (RUNS, INPUTS)).round(2)
    y = 2 * x[:, :count] + x[:, 1 : count + 1] * x[:, 2 : count + 2] / 5 + random.normal(0, 0.5, (RUNS, count))
    headers = [
        *(f"setting {place} [mm]" for place in range(INPUTS)),
        *(f"result {place} [kPa]" for place in range(count)),
    ]
    np.savetxt(folder / "runs.csv", np.hstack([x, y]), "%.4g", ",", header=",".join(headers), comments="")
    return f"{count} responses"


def on_the_command_line(terminal):
    columns = (terminal.folder / "runs.csv").read_text().partition("\n")[0].count(",") + 1
    targets = "--target " + " ".join(map(str, range(INPUTS + 1, columns + 1)))
    models = "--models " + " ".join(map(repr, MODELS))
    terminal.run("Load", "inspect runs.csv")
    terminal.run("Effects", f"effects runs.csv {targets}")
    terminal.run("Three models, explained", f"fit runs.csv {targets} {models} --out runs.grainfit")
    terminal.run("Predict a file", "predict runs.grainfit runs.csv --out predicted.csv")
    terminal.run("Optimise", "optimise runs.grainfit --maximise 'result 0' --out best.csv --save")
    terminal.run("Suggest runs", "suggest runs.grainfit --maximise 'result 0' --out next.csv")
    terminal.run("Report", "report runs.grainfit --out runs.pdf")


def in_the_window(user):
    user.choose("Load", "Open…", file="runs.csv")
    session = user.window.session
    session.edit_modelling("Choose models", settings=replace(session.modelling.settings, models=MODELS))
    clean(user)
    user.view_tabs()
    user.press(MOVING_ON, "Models")
    user.press("Three models, explained", "Evaluate")
    user.view_tabs()
    user.press(MOVING_ON, "Use")
    user.view_tabs()
    user.press("Effects", "Screening")
    user.press("Effects", "Effects")
    user.view_tabs()
    user.press(MOVING_ON, "Optimise")
    user.pick("Optimise", "Goal for result 0", "Maximise")
    user.view_tabs()
    report(user)
    save_and_reopen(user)
