"""The regression that a reviewer asks for: an equation, how well it fits and predicts, and what speaks against it."""

import math
from dataclasses import dataclass

import numpy as np

from core.benchmark.blocks import variance_within_blocks
from core.benchmark.folds import run_fold
from core.benchmark.results import Score
from core.benchmark.scores import score
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import split_rows
from core.errors import InputError
from core.experiments.analysis.anova import Source, curvature_p, errors_of, tested, total_of
from core.experiments.analysis.diagnostics import BoxCox, Residuals, box_cox, prediction_squares, residuals_of
from core.experiments.analysis.effects import Effects
from core.models.fitting import Recipe
from core.models.preprocessing import Preprocessing
from core.models.regression.choice import REGRESSION, RegressionChoice
from core.models.regression.equation import equation
from core.models.regression.half_normal import HalfNormal, half_normal
from core.models.regression.model import Model
from core.models.regression.products import given_model, products_of
from core.models.regression.runs import regression_of
from core.models.regression.terms import Term
from core.tables.cleaning.typos import without_mistyped_inputs
from core.tables.dataset import Dataset

MOST_LEFT_OUT_SINGLY, MANY_RUNS, MOST_FITTED = 32, 500, 5000
"""A design loses much with each run, so folds are as small as time allows."""


@dataclass(frozen=True, eq=False)
class Regression:
    effects: Effects
    choice: RegressionChoice
    model: Model
    sources: dict[Term, Source]
    """A test of each term but the constant and a blend's parts."""
    plots: Source | None
    error: Source
    lack_of_fit: Source | None
    pure_error: Source | None
    curvature_p: float
    unseen: Score | None
    """By cross-validation, with the terms chosen again in each fold unless the user chose them. In the result's own
    unit, and without the blocks' shifts. None if the runs are too few, or if it was not `scored`."""
    residuals: Residuals | None
    box_cox: BoxCox | None
    half_normal: HalfNormal | None

    @property
    def terms(self) -> list[Term]:
        """Without the constant and the blocks."""
        return [term for term in self.model.terms_in_order if term.kind not in ("constant", "block")]

    @property
    def fitted_name(self) -> str:
        name = self.effects.target.name
        return f"ln({name})" if self.choice.log else name

    def equation(self, coded: bool) -> str:
        return f"{self.fitted_name} = {equation(self.model, coded)}"

    @property
    def total(self) -> Source:
        return total_of(self.model)

    @property
    def scatter(self) -> float:
        """The residual standard deviation, within a whole plot if there are any."""
        return math.sqrt(self.model.variance)

    @property
    def plot_scatter(self) -> float:
        return self.scatter * math.sqrt(self.model.plots.ratio) if self.model.plots else math.nan

    @property
    def r2(self) -> float:
        return 1 - float(np.sum(self.model.residuals**2)) / self.total.sum_of_squares

    @property
    def adjusted_r2(self) -> float:
        return 1 - (1 - self.r2) * self.total.freedom / self.model.freedom if self.model.freedom else math.nan

    @property
    def predicted_r2(self) -> float:
        return 1 - prediction_squares(self.model) / self.total.sum_of_squares

    @property
    def lack_of_fit_p(self) -> float:
        return self.lack_of_fit.p if self.lack_of_fit else math.nan


def regress(effects: Effects, choice: RegressionChoice, scored: bool = True) -> Regression:
    """Scoring it on unseen runs takes nine tenths of the time."""
    runs, y = effects.runs, effects.y
    if choice.log:
        runs.target.check_logarithm(y)
    model = regression_of(runs.layout, np.log(y) if choice.log else y, choice)
    whole = given_model(runs.layout, products_of(effects.unpooled.model), model.y)
    plots, error, lack_of_fit, pure_error = errors_of(model)
    dataset = runs.dataset
    times = runs.rows if dataset.times is None else dataset.times[np.searchsorted(dataset.rows, runs.rows)]
    testable = (term for term in model.terms_in_order if not model.stands_for_the_constant(term))
    return Regression(
        effects=effects,
        choice=choice,
        model=model,
        sources={term: tested(model, term.label, model.rows_of([term])) for term in testable},
        plots=plots,
        error=error,
        lack_of_fit=lack_of_fit,
        pure_error=pure_error,
        curvature_p=curvature_p(model, effects.unpooled.vocabulary),
        unseen=_on_unseen_runs(without_mistyped_inputs(dataset), choice) if scored else None,
        residuals=residuals_of(model, times.astype(float)),
        box_cox=box_cox(model, y),
        half_normal=half_normal(whole) if whole else None,
    )


def _on_unseen_runs(dataset: Dataset, choice: RegressionChoice) -> Score | None:
    independent = len(np.unique(dataset.groups[~dataset.excluded]))
    folds = independent if independent <= MOST_LEFT_OUT_SINGLY else 10 if len(dataset.y) < MANY_RUNS else 5
    recipe, predicted = (
        Recipe(REGRESSION, Preprocessing(), most_rows=MOST_FITTED, regression=choice),
        np.empty(len(dataset.y)),
    )
    try:
        split = split_rows(dataset, BenchmarkSettings(folds=folds, repeats=1, test_share=0))
        for fold in split.repeats[0]:
            predicted[fold.held] = run_fold(dataset, fold, recipe).predicted
    except InputError:
        return None
    rows = split.train[~np.isnan(dataset.x[split.train]).any(axis=1)]
    return score(dataset.y[rows], predicted[rows], variance_within_blocks(dataset, rows, split.train))
