"""One model on one fold: the work that a worker process is given."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.linalg import LinAlgError

from core.arrays import Floats
from core.benchmark.splits import Fold
from core.errors import InputError
from core.models.fitting import Recipe, blend_weights, fit
from core.models.predictor import Decoder
from core.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class FoldResult:
    """The arrays are in the form's units. The values are for each run's block, as the training rows show it."""

    decoder: Decoder
    values: Floats
    values_as_member: Floats
    uncertainties: Floats | None
    inner_errors: Floats
    train_seconds: float
    predict_seconds: float
    """For 1,000 rows."""

    @property
    def predicted(self) -> Floats:
        return self.decoder(self.values)

    def surprises(self, y: Floats) -> Floats:
        """How many standard deviations each run lies from its prediction: what the intervals are calibrated on."""
        return abs(self.decoder.inverse(y) - self.values) / (1 if self.uncertainties is None else self.uncertainties)


def run_fold(dataset: Dataset, fold: Fold, recipe: Recipe) -> FoldResult:
    try:
        fitted = fit(dataset, fold.train, replace(recipe, seed=fold.seed))
    except LinAlgError as error:
        raise InputError(f"Its equations have no stable solution for these rows ({error}).") from error
    # Timing a handful of rows would measure the calls, not the model.
    x = np.resize(dataset.x[fold.held], (max(len(fold.held), 200), dataset.x.shape[1]))
    start = time.perf_counter()
    features = fitted.predictor.encoder(x)
    values = fitted.predictor.form(features)[: len(fold.held)]
    predict_seconds = (time.perf_counter() - start) * 1000 / len(x)
    if not np.isfinite(values).all():
        raise InputError("It gave predictions that are not numbers.")
    features, shifts = features[: len(values)], fitted.shift_values(fold.held)
    as_member = values if fitted.as_member is fitted.predictor.form else fitted.as_member(features)
    of_coefficients = fitted.coefficients(features) if fitted.coefficients else None
    return FoldResult(
        decoder=fitted.predictor.decoder,
        values=values + shifts,
        values_as_member=as_member + shifts,
        uncertainties=fitted.uncertainty(features, values) if fitted.uncertainty else of_coefficients,
        inner_errors=fitted.held_out_errors,
        train_seconds=fitted.seconds,
        predict_seconds=predict_seconds,
    )


def blend_fold(members: Sequence[FoldResult]) -> FoldResult:
    """The weights come from errors inside the training rows, so the held-out rows play no part in them."""
    weights = blend_weights([member.inner_errors for member in members])
    values = weights @ np.array([member.values_as_member for member in members])
    return FoldResult(
        decoder=members[0].decoder,
        values=values,
        values_as_member=values,
        uncertainties=next((member.uncertainties for member in members if member.uncertainties is not None), None),
        inner_errors=np.empty(0),
        train_seconds=sum(member.train_seconds for member in members),
        predict_seconds=sum(member.predict_seconds for member, weight in zip(members, weights, strict=True) if weight),
    )
