"""Hyperparameter searches: random inside the folds, as in the paper, and Optuna for the final model."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from core.models.model import Range, Settings

Search = Literal["random", "optuna"]
Objective = Callable[[Settings], float]


def _random(error_of: Objective, space: dict[str, Range], start: Settings, trials: int, seed: int) -> None:
    """A Latin hypercube, so that few trials still span each range."""
    random = np.random.default_rng(seed)
    error_of(start)
    shares = {name: (random.permutation(trials - 1) + random.random(trials - 1)) / (trials - 1) for name in space}
    for trial in range(trials - 1):
        error_of({name: _value(span, shares[name][trial]) for name, span in space.items()})


def _value(span: Range, share: float) -> float:
    value = span.low * (span.high / span.low) ** share if span.log else span.low + (span.high - span.low) * share
    return round(value) if isinstance(span.default, int) else float(value)


def _optuna(error_of: Objective, space: dict[str, Range], start: Settings, trials: int, seed: int) -> None:
    import optuna
    from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

    distributions: dict[str, BaseDistribution] = {
        name: IntDistribution(int(span.low), int(span.high), span.log)
        if isinstance(span.default, int)
        else FloatDistribution(span.low, span.high, span.log)
        for name, span in space.items()
    }
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(4, trials // 3)))
    study.enqueue_trial(start)
    for _ in range(trials):
        trial = study.ask(distributions)
        study.tell(trial, error_of(trial.params))


SEARCHES = {"random": _random, "optuna": _optuna}
