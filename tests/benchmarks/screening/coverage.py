"""How often a run at a proposed setting falls in its 90% interval, on 180 invented trials. Target: 90%."""

import itertools
from collections import defaultdict

import numpy as np

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.optimisation.evidence import Evidence
from core.optimisation.optimum import find_optimum
from core.optimisation.request import Goal, Request
from core.optimisation.runs import measured_runs
from core.workers.tasks import Runner
from tests.benchmarks.screening.example import verdict
from tests.core.optimisation.invented import DESIGNS, KINDS, invent

MODELS = ("Blend", "Gaussian process", "MLP", "Polynomial", "Linear regression", "SVR")
SETTINGS = BenchmarkSettings(models=MODELS, effort="quick")
FIRST_SEED = 1000
"""Lower seeds were used to choose the widening."""


def shares(trial):
    dataset, runs = trial.dataset, measured_runs([trial.dataset])
    benchmark = cross_validate(dataset, SETTINGS, Runner())
    model = finalise(dataset, SETTINGS, benchmark, benchmark.recommended, Runner()).surrogate
    evidence = Evidence(benchmark, dataset.y[benchmark.train], model, trial.goal.sign)
    referees = list(filter(None, [evidence.referee(dataset, SETTINGS, Runner())]))

    def within(stating, setting):
        _, low, high = stating.interval(setting[None])
        return trial.share_within(setting, low, high)

    searched = evidence.searched()
    cautious = find_optimum([searched], runs, Request((trial.goal,)), referees).proposals.x[0]
    bold = find_optimum([searched], runs, Request((trial.goal,), cautious=False)).proposals.x[0]
    match = Goal("y", "match", float(np.median(model.predict(dataset.x))))
    return {
        "the default optimum": within(searched, cautious),
        "the same, in the model's own interval": within(model, cautious),
        "the optimum without caution": within(searched, bold),
        "a calibrated setting": within(model, find_optimum([model], runs, Request((match,))).proposals.x[0]),
    }


def measure(_):
    found, groups = defaultdict(list), defaultdict(list)
    for seed, (design, kind, _) in enumerate(itertools.product(DESIGNS, KINDS, range(3)), FIRST_SEED):
        for name, share in shares(invent(design, kind, seed)).items():
            found[name].append(share)
        for group in (design, kind):
            groups[group].append(found["the default optimum"][-1])
    for name, values in found.items():
        print(f"  {name}: {np.mean(values):.1%} (standard error {np.std(values) / len(values) ** 0.5:.1%})")
    for names in (DESIGNS, KINDS):
        print("  " + ", ".join(f"{name} {np.mean(groups[name]):.0%}" for name in names))
    print(f"  {verdict(np.mean(found['the default optimum']) >= 0.9)}")
