"""The example's trials and their default models."""

import time
from functools import cached_property

from core.optimisation.request import Goal, Request
from core.optimisation.runs import measured_runs
from core.study.experiment import Experiment, Screening
from core.study.file import open_study
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.study.optimising import Optimising
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.workers.pool import Pool
from resources import RESOURCES

FOLDER = RESOURCES / "examples" / "screening"
GOALS = (Goal("efficiency [%]", "maximise"), Goal("time [s]", "minimise"))


class Example:
    def __init__(self, study_path):
        self._path = study_path
        table = read_table(FOLDER / "screening.csv")
        self.trials = Modelling(table, guess_choices(table))
        self.runs = measured_runs([self.trials.dataset(goal.response) for goal in GOALS])

    @cached_property
    def fitted(self):
        if self._path:
            return open_study(self._path).modelling
        start = time.perf_counter()
        with Pool() as pool:
            fitted = run_steps(self.trials, pool.runner(), (compare, evaluate))
        models = " and ".join(surrogate.model for surrogate in fitted.surrogates)
        print(f"  (fitted the example in {time.perf_counter() - start:.0f} s on {pool.size} cores: {models})")
        return fitted

    def optimising(self, *goals, **options):
        request = Request(tuple(goal if goal in goals else Goal(goal.response) for goal in GOALS), **options)
        return Optimising(Experiment(modelling=self.fitted, screening=Screening(request=request)))


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def verdict(met):
    return "met" if met else "MISSED"
