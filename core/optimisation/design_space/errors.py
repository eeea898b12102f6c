"""How far a run may be from the models at each setting, and how the responses' errors go together.

Cross-validating a small design leaves out its corners, and predicts them by extrapolation. Intervals made from those
errors can be several times too wide inside the design, where a setpoint lies, and a chance made from them far too low.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.models.intervals import Z_90
from core.models.surrogate import Surrogate
from core.optimisation.design_space.kriging import Kriging, fit_kriging
from core.tables.dataset import Dataset

MOST_RUNS = 150
"""With more, a run that is left out has neighbours, and cross-validation is right."""
MISFIT = 1.5
"""A process that is so many times less sure than the model proved to be cannot follow the response, as at a step."""
TINY = 1e-12


@dataclass(frozen=True, eq=False, kw_only=True)
class Localised(Surrogate):
    """The same predictions, with the error that is likely at each setting."""

    kriging: Kriging | None = None
    """Without one, the model's own intervals hold."""

    def errors(self, x: Floats) -> Floats:
        """(3, rows), in the form's units: the prediction, and the standard deviations of a run and of its noise."""
        if self.kriging is None:
            value, width = self.intervals.half_widths(self.predictor, self.domain, x)
            noise = np.minimum(self.intervals.noise_widths(self.predictor, x), width)
            return np.array([value, width / Z_90, noise / Z_90])
        value, noise = self.predictor.form(self.predictor.encoder(x)), np.full(len(x), self.kriging.noise)
        mean, variance = self.kriging(self.domain.unit(np.where(np.isnan(x), self.domain.typical, x))).T
        if scatter := self.intervals.scatter:
            # Never less: the middle of a design looks quiet merely because its corners are hard to predict.
            noise *= np.maximum(scatter(x, self.predictor.decoder(value)) / self._usual_scatter, 1)
        return np.array([value, np.sqrt(noise**2 + variance + (mean - value) ** 2), noise])

    @cached_property
    def _usual_scatter(self) -> float:
        scatter, runs = self.intervals.scatter, self.domain.x
        return float(np.sqrt(np.mean(scatter(runs, self.predict(runs)) ** 2))) if scatter else 1.0

    def interval(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        (value, error, _), decoder = self.errors(np.asarray(x, dtype=float)), self.predictor.decoder
        return decoder(value), decoder(value - Z_90 * error), decoder(value + Z_90 * error)


def localised(surrogate: Surrogate, kriging: Kriging | None) -> Localised:
    return Localised(**{field.name: getattr(surrogate, field.name) for field in fields(Surrogate)}, kriging=kriging)


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """A model's runs, and how it did on them."""

    dataset: Dataset
    tested: Ints
    """The table's rows that were cross-validated."""
    misses: Floats
    """There: the measurement less the prediction."""
    drifts: bool = False


@dataclass(frozen=True, eq=False)
class Errors:
    """Of the responses that have limits, in the models' order."""

    krigings: dict[str, Kriging | None]
    """By response."""
    correlation: Floats

    def applied(self, surrogates: Sequence[Surrogate]) -> tuple[Surrogate, ...]:
        """The others stay as they are."""
        return tuple(
            localised(each, self.krigings[header]) if (header := each.target.header) in self.krigings else each
            for each in surrogates
        )


def fit_errors(surrogates: Sequence[Surrogate], records: Sequence[Record]) -> Errors:
    krigings, rows, misses = {}, [], []
    for surrogate, record in zip(surrogates, records, strict=True):
        kriging = krigings[surrogate.target.header] = _kriging(surrogate, record)
        rows.append(record.dataset.rows[~record.dataset.excluded] if kriging else record.tested)
        misses.append(kriging.surprises if kriging else record.misses)
    return Errors(krigings, error_correlation(rows, misses) if rows else np.eye(0))


def _kriging(surrogate: Surrogate, record: Record) -> Kriging | None:
    if record.drifts or np.count_nonzero(~record.dataset.excluded) > MOST_RUNS:
        return None
    kriging, runs = fit_kriging(surrogate, record.dataset), surrogate.domain.x
    its, own = (np.median(localised(surrogate, each).errors(runs)[1]) for each in (kriging, None))
    return kriging if its <= MISFIT * own else None


def error_correlation(rows: Sequence[Ints], errors: Sequence[Floats]) -> Floats:
    """(responses, responses), from each response's `errors` in its `rows` of the table.

    It is that of their normal scores, so that one wild run does not set it, and is shrunk by the share that could be
    chance (Schäfer and Strimmer, 2005).
    """
    from scipy.special import ndtri

    every_row = np.unique(np.concatenate(rows))
    scores, measured = np.zeros((2, len(every_row), len(rows)))
    for response, (its_rows, its_errors) in enumerate(zip(rows, errors, strict=True)):
        at, ordered = np.searchsorted(every_row, its_rows), np.sort(its_errors)
        ranks = np.searchsorted(ordered, its_errors, "left") + np.searchsorted(ordered, its_errors, "right")
        scores[at, response], measured[at, response] = ndtri(ranks / (2 * len(at))), 1
    scores /= np.maximum(np.linalg.norm(scores, axis=0), TINY)
    pairs = scores.T @ scores * (1 - np.eye(len(rows)))
    by_chance = (1 - pairs**2) ** 2 / np.maximum(measured.T @ measured - 1, 1) * (1 - np.eye(len(rows)))
    return np.eye(len(rows)) + pairs * max(1 - by_chance.sum() / max((pairs**2).sum(), TINY), 0)
