"""The screen's simulator, from nothing. Target: 96.5% efficiency within 40 runs. It needs LAMMPS."""

import tempfile
from pathlib import Path

import numpy as np

from core.campaigns.file import read_campaign
from core.experiments.next_runs.advice import advise
from core.optimisation.request import Bound, Goal, Request
from core.swarms import scattered
from core.tables.choices import Choices
from core.tables.making import make_table
from tests.benchmarks.next_runs.responses import BATCH, BATCHES, STARTING_RUNS
from tests.benchmarks.screening.example import FOLDER
from tests.benchmarks.screening.simulator import SEEDS, simulate

EFFICIENCY = "efficiency [%]"


def run_screen(folder=None):
    if folder is None:
        with tempfile.TemporaryDirectory() as temporary:
            return run_screen(Path(temporary))
    factors = read_campaign(FOLDER / "campaign.toml").factors
    headers, (low, high) = [each.header for each in factors], np.array([(each.low, each.high) for each in factors]).T
    roles = dict.fromkeys(headers, "input") | {EFFICIENCY: "target"}
    choices = Choices(roles=roles, kinds=dict.fromkeys(roles, "number"))
    request = Request((Goal(EFFICIENCY, "maximise"),), tuple(map(Bound, headers, low, high)))
    x = (low + (high - low) * scattered(STARTING_RUNS, len(headers), np.random.default_rng(0))).round(2)
    y = simulate(headers, x.tolist(), range(1, len(x) + 1), folder, jobs=1)[:, 0]
    for _ in range(BATCHES):
        cells = ["failed" if np.isnan(value) else value for value in y.tolist()]
        table = make_table("screen", dict(zip(headers, x.T, strict=True)) | {EFFICIENCY: cells})
        new = advise(table, choices, request, BATCH).x
        seeds = range(len(x) + 1, len(x) + BATCH + 1)
        x, y = np.vstack([x, new]), np.r_[y, simulate(headers, new.tolist(), seeds, folder, jobs=1)[:, 0]]
        print(f"Best of {len(y)} runs: {np.nanmax(y):.2f}%. The last batch gave", y[-BATCH:].round(2), flush=True)
    best = x[np.nanargmax(y)].tolist()
    again = simulate(headers, [best] * len(SEEDS), SEEDS, folder, jobs=1)[:, 0]
    print(f"At {best}, {len(SEEDS)} new seeds give {again.mean():.2f} ± {again.std(ddof=1):.2f}%.")
    return None
