"""How much each model gets to do. It follows from the table's size and the effort, never from the clock."""

from dataclasses import dataclass, replace

import numpy as np

from core.benchmark.results import Absence
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import Split, split_rows
from core.errors import InputError
from core.models.catalogue import CATALOGUE, find_model
from core.models.fitting import Recipe
from core.models.model import Effort, Model
from core.models.preprocessing import feature_count
from core.tables.dataset import Dataset

LEAST_SAMPLED_ROWS = 300
NEXT_LOWER: dict[Effort, Effort] = {"quick": "quick", "standard": "quick", "thorough": "standard"}
EFFORT_COSTS = {"quick": 0.4, "standard": 1.0, "thorough": 2.0}


@dataclass(frozen=True)
class Allowance:
    light_seconds: float
    """For one fit of a model that may be far behind. Past it, the model is fitted to a sample of the rows."""
    full_seconds: float
    search_seconds: float
    """For a fold's random search, on a table of 1,000 rows."""
    most_trials: int
    contender_ratio: float
    """A model is a contender if its RMSE is within this factor of the best."""
    most_contenders: int


ALLOWANCES = {
    "quick": Allowance(
        light_seconds=0.5, full_seconds=2, search_seconds=0, most_trials=1, contender_ratio=1.1, most_contenders=2
    ),
    "standard": Allowance(
        light_seconds=2.5, full_seconds=10, search_seconds=0.9, most_trials=8, contender_ratio=1.15, most_contenders=3
    ),
    "thorough": Allowance(
        light_seconds=6, full_seconds=60, search_seconds=12, most_trials=30, contender_ratio=2.0, most_contenders=10
    ),
}


class Plan:
    def __init__(self, dataset: Dataset, settings: BenchmarkSettings, rows: int) -> None:
        """`rows` is the number that each fit sees."""
        self.settings, self.rows = settings, rows
        self.regression = settings.regressions.get(dataset.target.header)
        self.allowance = ALLOWANCES[settings.effort]
        self.features = min(feature_count(dataset), settings.preprocessing.keep_features or 10**9)
        asked = list(dict.fromkeys(find_model(name).name for name in settings.chosen_models))
        if not asked:
            raise InputError("No model is chosen. Tick at least one.")
        self.members = tuple(dict.fromkeys(member for name in asked for member in CATALOGUE[name].members))
        self.left_out = tuple(
            Absence(name, "left out", f"With {self.features} inputs it would take too long. Try a higher effort.")
            for name in asked
            if (self.full(name).most_rows or self.rows) < min(self.rows, LEAST_SAMPLED_ROWS)
        )
        self.shown = tuple(name for name in asked if name not in {absence.model for absence in self.left_out})
        self.fitted = tuple(name for name in dict.fromkeys(self.shown + self.members) if CATALOGUE[name].attempt)

    def light(self, name: str) -> Recipe:
        """The first look at a model. A blend's members count in any case, so they are never skimped."""
        model = CATALOGUE[name]
        if name in self.members or not model.space:
            seconds = self.allowance.full_seconds if name in self.members else 2 * self.allowance.light_seconds
            return self._recipe(model, seconds)
        return replace(self._recipe(model, self.allowance.light_seconds), effort="quick", trials=model.light_trials)

    def full(self, name: str) -> Recipe:
        model = CATALOGUE[name]
        recipe = self._recipe(model, self.allowance.full_seconds)
        budget = self.allowance.search_seconds * np.sqrt(self.rows / 1000)
        trials = int(
            np.clip(
                budget // max(self.seconds(recipe), 1e-3),
                model.light_trials,
                max(self.allowance.most_trials, model.light_trials),
            )
        )
        return replace(recipe, trials=trials if model.space else 1)

    def final(self, name: str, minor: bool = False) -> Recipe:
        """A `minor` member of a blend gets a short search."""
        recipe = self._recipe(CATALOGUE[name], 3 * self.allowance.full_seconds)
        trials = 0 if minor else 3 * self.full(name).trials
        trials = max(trials, 4) if CATALOGUE[name].space else 1
        return replace(recipe, effort=self.settings.effort, search="optuna", trials=trials)

    def seconds(self, recipe: Recipe) -> float:
        model = CATALOGUE[recipe.model]
        once = model.cost(min(recipe.most_rows or self.rows, self.rows), self.features)
        return once * EFFORT_COSTS[recipe.effort] * (1 + 0.6 * (recipe.trials - 1))

    def timeout(self, recipe: Recipe) -> float:
        """Generous: it is there to end a fit that hangs, on a slow and busy machine too."""
        return 120 + 100 * self.seconds(recipe)

    def _recipe(self, model: Model, seconds: float) -> Recipe:
        rows = self.rows
        while model.cost(rows, self.features) > seconds and rows >= LEAST_SAMPLED_ROWS:
            rows = int(rows * 0.9)
        most_rows = None if rows == self.rows else rows
        effort = NEXT_LOWER[self.settings.effort] if model.shorter_in_folds else self.settings.effort
        return Recipe(
            model.name,
            self.settings.preprocessing,
            self.settings.seed,
            effort,
            most_rows=most_rows,
            regression=self.regression,
        )


def fold_plan(dataset: Dataset, settings: BenchmarkSettings, split: Split) -> Plan:
    return Plan(dataset, settings, max(len(fold.train) for fold in split.repeats[0]))


def later_seconds(plan: Plan, split: Split) -> float:
    """A guess at the work after the first look, made before the contenders are known."""
    folds, repeats = len(split.repeats[0]), len(split.repeats)
    members = sum(plan.seconds(plan.light(name)) for name in plan.members)
    others = [plan.seconds(plan.full(name)) for name in plan.fitted if name not in plan.members]
    contender = float(np.mean(others)) if others else 0.0
    return members * (folds * (repeats - 1) + len(split.between)) + contender * (folds * repeats + len(split.between))


def estimate_seconds(dataset: Dataset, settings: BenchmarkSettings, cores: int) -> float:
    """Roughly how long cross-validation will take on a recent processor."""
    split = split_rows(dataset, settings)
    plan = fold_plan(dataset, settings, split)
    first = len(split.repeats[0]) * sum(plan.seconds(plan.light(name)) for name in plan.fitted)
    return 1 + (first + later_seconds(plan, split)) / min(cores, 2 * settings.folds)
