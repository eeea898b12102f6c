"""The Screening workspace and its commands, on made-up trials with two responses."""

import numpy as np

from tests.benchmarks.features.tour import finish
from tests.benchmarks.features.user import MOVING_ON

USUAL_RUNS = 50
FACTORS = {
    "amplitude [mm]": (2, 6),
    "frequency [Hz]": (12, 24),
    "direction [deg]": (30, 70),
    "inclination [deg]": (8, 24),
    "feed [t/h]": (10, 50),
    "moisture [%]": (0, 8),
}
LEVELS = 5
RESPONSES = ("efficiency [%]", "time [s]")


def make_inputs(folder, scale):
    count, random = USUAL_RUNS * scale, np.random.default_rng([8, scale])
    factors = [f"{name},{low},{high},{LEVELS}" for name, (low, high) in FACTORS.items()]
    (folder / "factors.csv").write_text("\n".join(["name,low,high,levels", *factors]))
    balanced = np.tile(np.arange(count) % LEVELS / (LEVELS - 1), (len(FACTORS), 1))
    for name, shares in (
        ("trials.csv", random.permuted(balanced, axis=1)),
        ("confirmed.csv", random.uniform(size=(len(FACTORS), 3 * scale))),
    ):
        np.savetxt(
            folder / name, _runs(shares, random), "%.4g", ",", header=",".join([*FACTORS, *RESPONSES]), comments=""
        )
    seconds = np.linspace(0, 20, 100 * count)
    history = np.column_stack([seconds, np.minimum(seconds, 2 * np.exp(2 - seconds))])
    np.savetxt(folder / "history.csv", history, "%.6f", ",", header="time [s],mass [kg]", comments="")
    return f"{count} runs"


def _runs(shares, random):
    amplitude, frequency, direction, inclination, feed, moisture = shares
    throw = (0.5 + amplitude) * (0.6 + frequency) * (0.7 + 0.3 * direction)
    efficiency = 94 - 9 * (throw - 1) ** 2 - 10 * inclination**2 - 8 * feed * (0.5 + moisture)
    time = 3 + 6 / (0.6 + throw + 1.5 * inclination) + 1.5 * feed + direction
    noise = random.normal(size=(2, len(throw))) * [[0.5], [0.08]]
    low, high = np.transpose(list(FACTORS.values()))
    return np.column_stack([low + shares.T * (high - low), efficiency + noise[0], time + noise[1]])


def _run_count(folder):
    return len((folder / "trials.csv").read_text().splitlines()) - 1


def on_the_command_line(terminal):
    runs, goals = _run_count(terminal.folder), "--maximise efficiency --minimise time"
    terminal.run("Design", "design factors.csv --kind orthogonal --out sheet.xlsx")
    terminal.run("Design", f"design factors.csv --kind latin-hypercube --runs {runs} --out sheet.xlsx")
    terminal.run("Load", "inspect trials.csv")
    terminal.run("Effects", "effects trials.csv --target efficiency time")
    terminal.run("Models of both responses", "fit trials.csv --target efficiency time --out trials.grainfit")
    terminal.run("Optimise", "optimise trials.grainfit --maximise efficiency --out best.csv")
    terminal.run("Pareto front", f"optimise trials.grainfit {goals} --out front.csv --save")
    terminal.run("Race the swarms", f"optimise trials.grainfit {goals} --out front.csv --compare")
    terminal.run("Suggest runs", f"suggest trials.grainfit {goals} --out next.csv")
    terminal.run("Report", "report trials.grainfit --out trials.pdf")
    terminal.run("Screening calculators", "screen --history history.csv --feed 2 0 2")
    terminal.run("Screening calculators", "screen --throw 3 17 45 12 0.35")


def in_the_window(user):
    user.press(MOVING_ON, "Plan")
    user.press("Design", "Open list", file="factors.csv")
    user.press("Design", "Design")
    user.pick("Design", "Kind of design", "Latin")
    user.type("Design", "Runs", str(_run_count(user.folder)))
    user.press("Design", "Save run sheet", file="window sheet.xlsx")
    user.press(MOVING_ON, "Runs")
    user.press("Load", "Load results", file="trials.csv")
    user.press(MOVING_ON, "Screening")
    user.press("Effects", "Effects")
    user.view_tabs()
    _optimise(user)
    _confirm(user)
    finish(user)
    user.press(MOVING_ON, "Confirm")
    # The refit that follows takes as long as the first fit.
    user.press("Confirm runs", "Add to the data", until=lambda: True)


def _optimise(user):
    user.press("Models of both responses", "Optimise")
    user.pick("Optimise", "Goal for time", "No goal")
    user.pick("Pareto front", "Goal for time", "Minimise")
    user.open_tab("Race the swarms", "Search")
    user.view_tabs()


def _confirm(user):
    user.press(MOVING_ON, "Confirm")
    user.open_tab("Suggest runs", "Next runs")
    user.press("Confirm runs", "Load results", file="confirmed.csv")
