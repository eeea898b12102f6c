"""A model in production: the design space for a band, and the watch for drift."""

from pathlib import Path

import numpy as np

from app.self_test._sample import sample_columns, sample_modelling
from core.optimisation.request import Goal, Request
from core.study.experiment import Experiment, Screening
from core.study.modelling_steps import compare, evaluate, run_steps
from core.study.optimising import Optimising
from core.study.watching import check_models
from core.tables.making import make_table
from core.workers.tasks import Runner

BAND, SHIFT = Goal("packing", low=0.59, high=0.61), 0.01


def check(runner: Runner, folder: Path) -> str:
    modelling = run_steps(sample_modelling(folder), runner, (compare, evaluate))
    screening = Screening(request=Request(goals=(BAND,), wander={"friction μ": 0.01}))
    space = Optimising(Experiment(modelling=modelling, screening=screening)).work_out("optimum", runner).design_space
    if not space or space.box is None:
        raise RuntimeError("No design space was found for a wide band.")
    later = sample_columns(seed=1)
    later["packing"] += SHIFT * (np.arange(len(later["packing"])) >= 20)
    (watch,) = check_models(modelling, [make_table("later", later)]).current
    if watch.state != "drift":
        raise RuntimeError(f"A shift in the results was missed. {watch.headline}")
    return "found a design space, and noticed a drift"
