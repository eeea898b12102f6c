"""Each response's default optimum in the simulator, five times. Target: 2.9% and 1.7% off; beats the best run."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from core.campaigns.file import read_campaign
from core.campaigns.session import Session
from core.workers.tasks import Runner
from tests.benchmarks.screening.example import FOLDER, GOALS, verdict

SEEDS = range(2001, 2006)
ALLOWED_ERRORS = (0.029, 0.017)


def simulate(headers, settings, seeds, folder, jobs=None):
    """Efficiency and time, (settings, 2), NaN for a failed run. Runs that `folder` already holds are not made again."""
    campaign = read_campaign(FOLDER / "campaign.toml")
    names = {factor.header: factor.name for factor in campaign.factors}
    wanted = [
        {names[header]: value for header, value in zip(headers, setting, strict=True)} | {"seed": seed}
        for setting, seed in zip(settings, seeds, strict=True)
    ]
    with Session(campaign, folder) as session:
        numbers = session.add(wanted, instead=True)
        session.start([campaign], jobs=jobs, keep_going=True)
        session.wait()
        runs = {run.number: run for run in session.snapshot().runs}
    return np.array([[runs[n].numbers.get(result.name, np.nan) for result in campaign.results] for n in numbers])


def replicated(factors, x):
    """(seeds, responses)"""
    with tempfile.TemporaryDirectory() as folder:
        return simulate([factor.header for factor in factors], [x] * len(SEEDS), SEEDS, Path(folder))


def measure(example):
    if not shutil.which("lmp"):
        print("  Skipped: LAMMPS (lmp) is not installed.")
        return
    for index, (goal, allowed) in enumerate(zip(GOALS, ALLOWED_ERRORS, strict=True)):
        optimum = example.optimising(goal).work_out("optimum", Runner())
        proposals, prediction = optimum.proposals, optimum.proposals.prediction(0, index)
        got, best = (
            replicated(proposals.factors, x)[:, index] for x in (proposals.x[0], optimum.runs.x[optimum.best_run])
        )
        error = abs(got.mean() - prediction.value) / prediction.value
        gain = -goal.sign * (got.mean() - best.mean())
        standard_error = np.sqrt((got.var(ddof=1) + best.var(ddof=1)) / len(SEEDS))
        beats = gain > 0 if goal.aim == "maximise" else gain >= -2 * standard_error
        print(
            f"  {goal.response}, {example.fitted.surrogates[index].model}, at {proposals.x[0].tolist()}:\n"
            f"    predicted {prediction.value:.3f} ({prediction.low:.3f} to {prediction.high:.3f}), "
            f"simulated {got.mean():.3f} ± {got.std(ddof=1):.3f}, {error:.2%} off: {verdict(error <= allowed)}\n"
            f"    the best run, replicated, gives {best.mean():.3f} ± {best.std(ddof=1):.3f}, so the gain is "
            f"{gain:+.3f} (standard error {standard_error:.3f}): {verdict(beats)}",
            flush=True,
        )
