"""Boosted trees. The number of rounds is tuned by growing until the held-out error stops falling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.models.catalogue.trees import tree_cost
from core.models.forms import Trees, weighted_median
from core.models.model import Model, Range, Sample, Settings, Trial, best_on_path
from core.models.tree_import import from_histogram_boosting, from_lightgbm, from_sklearn, from_xgboost

CHECKPOINTS = (10, 20, 32, 50, 75, 110, 160, 240, 350, 500, 750, 1100)
MOST_ROUNDS = {"quick": 160, "standard": 750, "thorough": 1100}
LEAST_GAIN = 0.005
ADAPTIVE_ROUNDS = (5, 10, 20, 30)


class Booster(NamedTuple):
    grow_to: Callable[[int], object]
    predict: Callable[[Floats], Floats]
    trees: Callable[[], Trees]


def _early_stopped(start: Callable[[Floats, Floats, Settings], Booster], sample: Sample, settings: Settings) -> Trial:
    x = np.ascontiguousarray(sample.x, np.float32)
    settings = settings | {"seed": sample.seed}
    boosters = [(start(x[train], sample.y[train], settings), held) for train, held in sample.cheap_folds()]
    best_error, best_rounds, best_held_out = np.inf, 0, sample.y
    for rounds in CHECKPOINTS[: CHECKPOINTS.index(MOST_ROUNDS[sample.effort]) + 1]:
        held_out = np.full(len(x), np.nan)
        for booster, held in boosters:
            booster.grow_to(rounds)
            held_out[held] = booster.predict(x[held])
        error, previous = sample.error(held_out), best_error
        if error < best_error:
            best_error, best_rounds, best_held_out = error, rounds, held_out
        if error > previous * (1 - LEAST_GAIN) and rounds * settings["learning rate"] >= 3:
            break

    def finish() -> Trees:
        booster = start(x, sample.y, settings)
        booster.grow_to(best_rounds)
        return booster.trees()

    return Trial(best_held_out, finish, {"rounds": best_rounds})


def _gradient_boosting(x: Floats, y: Floats, settings: Settings) -> Booster:
    from sklearn.ensemble import GradientBoostingRegressor

    model = GradientBoostingRegressor(
        learning_rate=settings["learning rate"],
        max_depth=settings["depth"],
        min_samples_leaf=settings["rows a leaf"],
        warm_start=True,
        random_state=settings["seed"],
    )
    return Booster(
        lambda rounds: model.set_params(n_estimators=rounds).fit(x, y),
        model.predict,
        lambda: from_sklearn(model.estimators_[:, 0], model.learning_rate, y.mean()),
    )


def _histogram_boosting(x: Floats, y: Floats, settings: Settings) -> Booster:
    from sklearn.ensemble import HistGradientBoostingRegressor

    model = HistGradientBoostingRegressor(
        learning_rate=settings["learning rate"],
        max_leaf_nodes=2 * settings["depth"] + 2,
        min_samples_leaf=settings["rows a leaf"],
        early_stopping=False,
        warm_start=True,
        random_state=settings["seed"],
    )
    return Booster(
        lambda rounds: model.set_params(max_iter=rounds).fit(x, y),
        model.predict,
        lambda: from_histogram_boosting(model),
    )


def _xgboost(x: Floats, y: Floats, settings: Settings) -> Booster:
    import xgboost

    data, offset = xgboost.DMatrix(x, y, nthread=1), float(np.float32(y.mean()))
    options = {
        "eta": settings["learning rate"],
        "max_depth": settings["depth"],
        "min_child_weight": settings["rows a leaf"],
        "subsample": 0.8,
        "base_score": offset,
        "seed": settings["seed"],
        "seed_per_iteration": True,
        "nthread": 1,
    }
    booster = xgboost.Booster(options, [data])

    def grow_to(rounds: int) -> None:
        for index in range(booster.num_boosted_rounds(), rounds):
            booster.update(data, index)

    return Booster(grow_to, booster.inplace_predict, lambda: from_xgboost(booster, offset))


def _lightgbm(x: Floats, y: Floats, settings: Settings) -> Booster:
    import lightgbm

    options: dict[str, Any] = {
        "objective": "regression",
        "learning_rate": settings["learning rate"],
        "num_leaves": settings["leaves"],
        "min_data_in_leaf": settings["rows a leaf"],
        "feature_fraction_bynode": settings["share of inputs"],
        "bagging_fraction": settings["share of rows"] if len(y) >= 20 else 1.0,
        "bagging_freq": 1,
        "min_data_in_bin": 1,
        "max_bin": 127,
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "seed": settings["seed"],
        "num_threads": 1,
        "verbose": -1,
    }
    booster = lightgbm.Booster(options, lightgbm.Dataset(x, y, params=options))

    def grow_to(rounds: int) -> None:
        for _ in range(booster.current_iteration(), rounds):
            booster.update()

    return Booster(grow_to, lambda x: np.asarray(booster.predict(x, num_threads=1)), lambda: from_lightgbm(booster))


def _adaboost(sample: Sample, settings: Settings) -> Trial:
    from sklearn.ensemble import AdaBoostRegressor
    from sklearn.tree import DecisionTreeRegressor

    def fit(rows: Ints | slice, rounds: int) -> Trees:
        tree = DecisionTreeRegressor(max_depth=settings["depth"])
        model = AdaBoostRegressor(
            tree, n_estimators=rounds, learning_rate=settings["learning rate"], random_state=sample.seed
        )
        model.fit(sample.x[rows].astype(np.float32), sample.y[rows])
        return replace(from_sklearn(model.estimators_), median_weights=model.estimator_weights_[: len(model)])

    def path(train: Ints, held: Ints) -> Floats:
        trees = fit(train, ADAPTIVE_ROUNDS[-1])
        values, weights = trees.leaf_values(sample.x[held]), np.asarray(trees.median_weights)
        return np.column_stack([weighted_median(values[:rounds], weights[:rounds]) for rounds in ADAPTIVE_ROUNDS])

    best, held_out = best_on_path(sample, sample.cheap_folds(), path)
    return Trial(held_out, lambda: fit(slice(None), ADAPTIVE_ROUNDS[best]), {"rounds": ADAPTIVE_ROUNDS[best]})


def _rounds(rows: int) -> float:
    """Typical rounds in all, over the inner folds and the last fit."""
    return min(350 + 1.5 * rows, 1100)


def _histogram_cost(a_round: float) -> Callable[[int, int], float]:
    return lambda rows, features: _rounds(rows) * (a_round + features * (4e-6 + 3e-9 * rows))


_boosting = partial(Model, family="Boosting", smooth=False, library="sklearn.ensemble")
_ROWS_A_LEAF = Range(1, 20, 3, log=True)
_SPACE = {"learning rate": Range(0.04, 0.3, 0.18, log=True), "depth": Range(2, 8, 4), "rows a leaf": _ROWS_A_LEAF}
MODELS = (
    _boosting(
        "AdaBoost",
        suits="The earliest boosting method. Rarely the best.",
        attempt=_adaboost,
        cost=lambda rows, features: 0.1 + 40 * tree_cost(rows, features),
        space={"learning rate": Range(0.1, 2, 1.0, log=True), "depth": Range(2, 12, 7)},
    ),
    _boosting(
        "Gradient boosting",
        suits="Hundreds of runs with kinks, thresholds and interactions.",
        attempt=partial(_early_stopped, _gradient_boosting),
        cost=lambda rows, features: _rounds(rows) * (1e-4 + tree_cost(rows, features) / 2.5),
        space=_SPACE,
        aliases=("GB",),
    ),
    _boosting(
        "XGBoost",
        suits="Gradient boosting with a brake on over-fitting. For hundreds of runs and more.",
        attempt=partial(_early_stopped, _xgboost),
        cost=_histogram_cost(2e-4),
        space=_SPACE,
        library="xgboost",
    ),
    _boosting(
        "LightGBM",
        suits="The quickest boosting on long tables.",
        attempt=partial(_early_stopped, _lightgbm),
        cost=_histogram_cost(1e-4),
        space={
            "learning rate": Range(0.04, 0.25, 0.12, log=True),
            "leaves": Range(4, 48, 12, log=True),
            "rows a leaf": Range(1, 20, 2, log=True),
            "share of rows": Range(0.6, 1.0, 0.9),
            "share of inputs": Range(0.3, 1.0, 0.6),
        },
        library="lightgbm",
    ),
    _boosting(
        "HistGradientBoosting",
        suits="Thousands of runs, if you will ask only at settings that were run.",
        attempt=partial(_early_stopped, _histogram_boosting),
        cost=_histogram_cost(4e-4),
        space=_SPACE,
        aliases=("HGB", "Histogram gradient boosting"),
    ),
)
