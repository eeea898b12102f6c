"""How often a run at a proposed setting falls in its 90% interval, on 180 invented trials. Target: 90%."""

import itertools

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
from tests.core.optimisation.invented import DESIGNS, KINDS, Trial, invent

MODELS = ("Blend", "Gaussian process", "MLP", "Polynomial", "Linear regression", "SVR")
SETTINGS = BenchmarkSettings(models=MODELS, effort="quick")
FIRST_SEED = 1000
"""Lower seeds were used to choose the widening."""


def modelled(trial):
    dataset = trial.dataset
    benchmark = cross_validate(dataset, SETTINGS, Runner())
    model = finalise(dataset, SETTINGS, benchmark, benchmark.recommended, Runner()).surrogate
    evidence = Evidence(benchmark, dataset.y[benchmark.train], model, trial.goal.sign)
    return model, evidence.searched(), list(filter(None, [evidence.referee(dataset, SETTINGS, Runner())]))


def shares(trial, seed):
    dataset, runs = trial.dataset, measured_runs([trial.dataset])
    model, searched, referees = modelled(trial)
    rival = Trial(dataset.x, "trend", np.random.default_rng([seed, 1]), name="other")
    _, other, its_referees = modelled(rival)
    both = measured_runs([dataset, rival.dataset]), Request((trial.goal, rival.goal)), referees + its_referees
    compromise = find_optimum([searched, other], *both).proposals.x[0]

    def within(stating, setting):
        _, low, high = stating.interval(setting[None])
        return trial.share_within(setting, low, high)

    cautious = find_optimum([searched], runs, Request((trial.goal,)), referees).proposals.x[0]
    bold = find_optimum([searched], runs, Request((trial.goal,), cautious=False)).proposals.x[0]
    match = Goal("y", "match", float(np.median(model.predict(dataset.x))))
    return {
        "the default optimum": within(searched, cautious),
        "the same, in the model's own interval": within(model, cautious),
        "the optimum without caution": within(searched, bold),
        "a compromise with a second response": within(searched, compromise),
        "a calibrated setting": within(model, find_optimum([model], runs, Request((match,))).proposals.x[0]),
    }


def measure(_):
    trials = list(itertools.product(DESIGNS, KINDS, range(3)))
    found = [shares(invent(design, kind, seed), seed) for seed, (design, kind, _) in enumerate(trials, FIRST_SEED)]
    means = []
    for name in found[0]:
        values = np.array([each[name] for each in found])
        means.append(values.mean())
        print(f"  {name}: {values.mean():.1%} (standard error {values.std() / len(values) ** 0.5:.1%})")
        for groups in (DESIGNS, KINDS):
            parts = [f"{group} {values[[group in trial for trial in trials]].mean():.0%}" for group in groups]
            print(f"    {', '.join(parts)}")
    print(f"  {verdict(means[0] >= 0.9)}")
