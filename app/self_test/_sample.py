"""A small study with results in every workspace."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.benchmark.settings import BenchmarkSettings
from core.contacts.estimation.estimating import train_and_test
from core.contacts.estimation.results import Loading
from core.contacts.reading.loading import read_runs
from core.experiments.plan import DesignSettings, FactorRow
from core.optimisation.request import Goal, Request
from core.study.contacts import Contacts
from core.study.experiment import Planning, Screening
from core.study.forces import Forces
from core.study.modelling import Modelling
from core.study.modelling_steps import run_steps
from core.study.optimising import Optimising
from core.study.study import Study
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.writing import write_table
from core.workers.tasks import Runner
from resources import RESOURCES

RUNS = 40
MEASUREMENT = Request(goals=(Goal("packing", "match", 0.6, 0.005),))


def sample_columns(seed: int = 0) -> dict[str, Floats]:
    friction, size, noise = np.random.default_rng(seed).uniform((0.1, 1, -0.001), (0.9, 5, 0.001), (RUNS, 3)).T
    packing = 0.56 + 0.07 * np.exp(-2 * friction) + 0.004 * size + noise
    return {"friction μ": friction, "size [mm]": size, "packing": packing}


def sample_modelling(folder: Path) -> Modelling:
    """A table, read from a workbook, with settings for a quick fit."""
    workbook, columns = folder / "runs.xlsx", sample_columns()
    write_table(workbook, list(columns), np.column_stack(list(columns.values())).tolist())
    table = read_table(workbook)
    settings = BenchmarkSettings(models=("Gaussian process", "Ridge"), folds=3, repeats=1, effort="quick")
    return Modelling(table, guess_choices(table, targets=["packing"]), settings)


def sample_study(runner: Runner, folder: Path) -> Study:
    modelling = run_steps(sample_modelling(folder), runner)
    request = Request(goals=(Goal("packing", "maximise"),))
    study = Study.of(modelling=modelling, screening=Screening(request=request), contacts=_contacts(runner))
    factors = (FactorRow(name="friction μ", low="0.1", high="0.9"), FactorRow(name="size [mm]", low="1", high="5"))
    study = study.with_parts(planning=Planning(design=DesignSettings(factors=factors)))
    for name in ("optimum", "next_runs"):
        optimising = Optimising(study.experiment)
        study = study.with_parts(screening=optimising.keeping(name, optimising.work_out(name, runner), study.screening))
    return study


def _contacts(runner: Runner) -> Contacts:
    runs = read_runs([RESOURCES / "examples" / "biaxial" / name for name in ("run1", "run2")], runner)
    training, test = (replace(run, frames=run.frames[10::15]) for run in runs)
    trial = train_and_test([training], test, "equilibrium", runner)
    return Forces(Contacts((training, test))).recording(trial, False, Loading(), None)
