"""Plant trials: an optimal design, sieve analyses, regression, a safe window and a check for drift."""

import numpy as np

from tests.benchmarks.features.tour import report
from tests.benchmarks.features.user import MOVING_ON
from tests.core.experiments.screen_trial import write_sieves
from tests.core.tables.support import table_of

USUAL_RUNS, USUAL_NEW_ROWS = 30, 200
FACTORS = {
    "inclination [deg]": (5, 20),
    "feed rate [t/h]": (10, 30),
    "amplitude [mm]": (2, 6),
    "frequency [Hz]": (12, 24),
    "spray [l/min]": (0, 40),
}
RESPONSES = ("recovery [%]", "carry-over [kg/h]")
LIMITS = {"At least: recovery": "84", "At most: carry-over": "55"}


def make_inputs(folder, scale):
    count, random = USUAL_RUNS * scale, np.random.default_rng([19, scale])
    factors = [f"{name},{low},{high}" for name, (low, high) in FACTORS.items()]
    (folder / "factors.csv").write_text("\n".join(["name,low,high", *factors]))
    trials = _runs(random.integers(3, size=(len(FACTORS), count)) / 2, random)
    later = _runs(random.uniform(0.2, 0.8, size=(len(FACTORS), USUAL_NEW_ROWS * scale)), random)
    later[len(later) // 2 :, -2] -= 2
    for name, runs in (("trials.csv", trials), ("later.csv", later)):
        np.savetxt(folder / name, runs, "%.4g", ",", header=",".join([*FACTORS, *RESPONSES]), comments="")
    (folder / "sieves").mkdir()
    write_sieves(table_of(**dict(zip(FACTORS, trials.T, strict=False))), folder / "sieves", swapped=())
    return f"{count} runs"


def _runs(shares, random):
    inclination, feed, amplitude, frequency, spray = shares
    recovery = 90 - 14 * (amplitude - 0.6) ** 2 - 5 * feed * (1.2 - spray) - 6 * (inclination - frequency) ** 2
    carry_over = 35 + 25 * feed + 18 * inclination**2 - 10 * spray * amplitude
    noise = random.normal(size=(2, len(feed))) * [[0.5], [1.5]]
    low, high = np.transpose(list(FACTORS.values()))
    return np.column_stack([low + shares.T * (high - low), recovery + noise[0], carry_over + noise[1]])


def _run_count(folder):
    return len(list((folder / "sieves").iterdir()))


def on_the_command_line(terminal):
    runs = _run_count(terminal.folder)
    terminal.run("Optimal design", f"design factors.csv --kind optimal --runs {runs} --out sheet.xlsx")
    terminal.run("Sieve analyses", "screen --partition sieves --aperture 4 --out cuts.csv")
    terminal.run("Regression", "effects trials.csv --target recovery carry-over")
    terminal.run("Models of both responses", "fit trials.csv --target recovery carry-over --out trials.grainfit")
    limits = "--bound recovery=84: carry-over=:55 --wander 'feed rate=1'"
    terminal.run("Safe window", f"optimise trials.grainfit {limits} --out window.csv --save")
    terminal.run("Check for drift", "predict trials.grainfit later.csv --out watched.csv")
    terminal.run("Report", "report trials.grainfit --out trials.pdf")


def in_the_window(user):
    user.press(MOVING_ON, "Plan")
    user.press(MOVING_ON, "Open list", file="factors.csv")
    user.press("Optimal design", "Design")
    user.type("Optimal design", "Runs", str(_run_count(user.folder)))
    user.view_tabs()
    user.press(MOVING_ON, "Runs")
    user.press(MOVING_ON, "Load results", file="trials.csv")
    user.press(MOVING_ON, "Sieve analyses")
    user.press("Sieve analyses", "Open files", file="sieves")
    user.press(MOVING_ON, "Cancel")
    user.press(MOVING_ON, "Screening")
    user.open_tab("Regression", "Regression")
    user.press("Models of both responses", "Optimise")
    for response in ("recovery", "carry-over"):
        user.pick(None, f"Goal for {response}", "No goal")
    for name, limit in LIMITS.items():
        user.type("Safe window", name, limit)
    user.view_tabs()
    user.press(MOVING_ON, "Surrogate")
    user.press(None, "Use")
    user.open_tab(MOVING_ON, "Check for drift")
    user.press("Check for drift", "Open new runs", file="later.csv")
    report(user)
