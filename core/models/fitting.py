"""Fitting one catalogue model to some of a dataset's rows, preprocessing and tuning included."""

import importlib
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.models.between_levels import without_steps
from core.models.block_shifts import block_shifts
from core.models.catalogue import BLEND_MEMBERS, CATALOGUE
from core.models.forms import Blend, Form
from core.models.intervals import CoefficientErrors, PredictiveDeviation
from core.models.model import BlockShifts, Effort, Parameters, Sample, Settings, Source, Trial
from core.models.predictor import Predictor
from core.models.preprocessing import Preprocessing, check_logarithms, fit_decoder, fit_encoder
from core.models.regression.choice import RegressionChoice
from core.models.search import SEARCHES, Search
from core.tables.cleaning.repeats import without_copies
from core.tables.dataset import Dataset

BLEND_STEPS = 20


@dataclass(frozen=True)
class Recipe:
    """How to fit a model."""

    model: str
    preprocessing: Preprocessing
    seed: int = 0
    effort: Effort = "standard"
    trials: int = 1
    search: Search = "random"
    start: Parameters | None = None
    """The first setting to try, if not the default one."""
    most_rows: int | None = None
    """A costly model is fitted to a random sample of this size."""
    regression: RegressionChoice | None = None


@dataclass(frozen=True, eq=False)
class FittedModel:
    predictor: Predictor
    as_member: Form
    """What a blend takes in place of the predictor's form: the same at the runs, but no staircase between them."""
    uncertainty: PredictiveDeviation | None
    held_out_errors: Floats
    """For each of the rows given, the error of a prediction made without it, in the form's units. NaN if none was."""
    parameters: Parameters
    details: dict[str, Floats]
    seconds: float
    shifts: BlockShifts
    """The predictor is for an average block."""
    coefficients: CoefficientErrors | None = None
    least_margin: float = 0.0

    def shift_values(self, rows: Ints) -> Floats:
        """What the blocks of these rows of the dataset add, in the form's units."""
        return self.shifts.by_row[rows] / self.predictor.decoder.spread

    def in_own_blocks(self, dataset: Dataset, rows: Ints) -> Floats:
        """The predictions to compare these rows' results with."""
        predictor = self.predictor
        return predictor.decoder(predictor.form(predictor.encoder(dataset.x[rows])) + self.shift_values(rows))


class _Tried(NamedTuple):
    error: float
    settings: Settings
    trial: Trial


def fit(dataset: Dataset, rows: Ints, recipe: Recipe) -> FittedModel:
    model = CATALOGUE[recipe.model]
    importlib.import_module(model.library)
    start = time.perf_counter()
    preprocessing = recipe.preprocessing
    if model.raw:
        preprocessing = replace(preprocessing, scaling="none", pca_variance=None)
    choice = recipe.regression or RegressionChoice(log=preprocessing.log_target)
    used: Ints
    if model.reads_the_table:
        preprocessing = replace(preprocessing, keep_features=None, log_target=choice.log)
        check_logarithms(dataset, preprocessing)
        used, shifts = np.arange(len(rows)), BlockShifts(np.zeros(len(dataset.y)))
    else:
        used, shifts = without_copies(dataset, rows), block_shifts(dataset, rows, preprocessing.log_target)
    decoder, y = fit_decoder(dataset, rows[used], preprocessing)
    y = y - shifts.by_row[rows[used]] / decoder.spread
    encoder = fit_encoder(dataset, rows[used], y, preprocessing)
    if model.raw:
        decoder, y = replace(decoder, centre=0.0, spread=1.0), decoder.centre + decoder.spread * y
    if recipe.most_rows is not None and len(used) > recipe.most_rows:
        sampled = np.sort(np.random.default_rng(recipe.seed).permutation(len(used))[: recipe.most_rows])
        used, y = used[sampled], y[sampled]
    groups = np.unique(dataset.groups[rows[used]], return_inverse=True)[1]
    source = Source(dataset, rows[used], encoder, choice)
    sample = Sample(encoder(dataset.x[rows[used]]), y, groups, recipe.seed, recipe.effort, source)

    with _unchecked(model.library):
        settings, trial = _tuned(sample, recipe)
        form = trial.finish()
    errors = np.full(len(rows), np.nan)
    errors[used] = trial.held_out - y
    return FittedModel(
        predictor=Predictor(trial.encoder or encoder, form, decoder),
        as_member=without_steps(form, sample.x) if model.name in BLEND_MEMBERS else form,
        uncertainty=trial.uncertainty,
        held_out_errors=errors,
        parameters=settings | trial.parameters,
        details=trial.details,
        seconds=time.perf_counter() - start,
        shifts=trial.shifts or shifts,
        coefficients=trial.coefficients,
        least_margin=trial.least_margin,
    )


def _unchecked(library: str) -> AbstractContextManager[None]:
    """On a small table, scikit-learn's checks of its arguments take a good part of the time."""
    if not library.startswith("sklearn"):
        return nullcontext()
    from sklearn import config_context

    return config_context(assume_finite=True, skip_parameter_validation=True)


def _tuned(sample: Sample, recipe: Recipe) -> tuple[Settings, Trial]:
    model = CATALOGUE[recipe.model]
    assert model.attempt, "a blend is fitted member by member"
    attempt: Callable[[Sample, Settings], Trial] = model.attempt
    first_and_best: list[_Tried] = []

    def error_of(settings: Settings) -> float:
        trial = attempt(sample, settings)
        error = sample.error(trial.held_out)
        if not first_and_best or error < first_and_best[-1].error:
            first_and_best[1:] = [_Tried(error, settings, trial)]
        return error

    if sample.group_count < 2:
        raise InputError("Too few independent runs are left to tune it on.")
    start = {name: (recipe.start or {}).get(name, span.default) for name, span in model.space.items()}
    if model.space and recipe.trials > 1:
        SEARCHES[recipe.search](error_of, model.space, start, recipe.trials, recipe.seed)
    else:
        error_of(start)
    first, best = first_and_best[0], first_and_best[-1]
    winner = best if _clearly_better(best.trial, first.trial, sample) else first
    return winner.settings, winner.trial


def _clearly_better(challenger: Trial, holder: Trial, sample: Sample) -> bool:
    """By more than a standard error, since the best of many trials is partly lucky."""
    gains = (holder.held_out - sample.y) ** 2 - (challenger.held_out - sample.y) ** 2
    by_group = np.bincount(sample.groups, np.nan_to_num(gains))
    return bool(by_group.sum() > np.sqrt(len(by_group)) * by_group.std())


def blend_weights(errors: Sequence[Floats]) -> Floats:
    """Non-negative weights that sum to 1, by greedy selection with replacement on the members' held-out errors."""
    stacked = np.array(errors)
    shared = stacked[:, ~np.isnan(stacked).any(axis=0)]
    products, counts = shared @ shared.T, np.zeros(len(errors))
    for _ in range(BLEND_STEPS):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
    return counts / BLEND_STEPS


def blended(fits: dict[str, FittedModel], weights: Floats) -> FittedModel:
    """The members must have been fitted to the same rows, so that they share their preprocessing."""
    used = {name: float(weight) for name, weight in zip(fits, weights, strict=True) if weight}
    form = Blend(tuple(fits[name].as_member for name in used), np.array(list(used.values())))
    return FittedModel(
        predictor=replace(next(iter(fits.values())).predictor, form=form),
        as_member=form,
        uncertainty=next((member.uncertainty for member in fits.values() if member.uncertainty), None),
        held_out_errors=weights @ np.array([member.held_out_errors for member in fits.values()]),
        parameters=dict(used),
        details={},
        seconds=sum(member.seconds for member in fits.values()),
        shifts=next(iter(fits.values())).shifts,
    )
