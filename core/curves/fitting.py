"""Fitting curves: several views of them, a Gaussian process for each component, and the mix that predicts best."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from core.arrays import Floats, Ints
from core.curves.aligning import aligned
from core.curves.basis import RUNS_A_COMPONENT, filled, fit_basis
from core.curves.grid import Grid
from core.curves.model import Emulator, Shapes, View
from core.curves.runs import CurveRuns
from core.models.gaussian_process import MOST_AVERAGED_ROWS, MOST_CURVES, fit_member
from core.models.model import Sample
from core.models.predictor import Encoder
from core.models.preprocessing import Preprocessing, fit_encoder
from core.tables.dataset import Dataset

MOST_COMPONENTS, MOST_MISSES = 10, 2
"""The search for components ends when so many could not be predicted."""
NEGLIGIBLE = 0.03
"""A component that varies by less than this share of the error so far cannot lower it noticeably."""
EVENNESS, LEAST_WEIGHT = 0.2, 0.03
"""Held-out errors are noisy, so the views' weights are drawn towards each other."""
FAINTEST = 1e-3
"""No curve is divided by less than this share of the usual size."""


@dataclass(frozen=True, eq=False)
class _Fitter:
    sample: Sample
    additive: bool

    def shapes(self, values: Floats) -> tuple[Shapes, Floats]:
        """And what it predicts for each run without having seen its score."""
        basis = fit_basis(values, int(np.clip(len(values) // RUNS_A_COMPONENT, 1, MOST_COMPONENTS)))
        held_out, forms, kept = np.tile(basis.mean, (len(values), 1)), [], []
        misses, error = 0, 1e-20 * float(basis.mean @ basis.mean)
        for number, scores in enumerate(basis.scores.T):
            if scores.var() <= NEGLIGIBLE * error or misses == MOST_MISSES:
                break
            member = fit_member(replace(self.sample, y=scores), curves=self.additive)
            missed = float(np.mean((member.held_out - scores) ** 2))
            error += min(missed, scores.var())
            if missed > scores.var():
                misses += 1
                continue
            forms.append(member.form)
            kept.append(number)
            held_out += np.outer(member.held_out, basis.components[number])
        return Shapes(basis.mean, basis.components[kept], tuple(forms)), held_out


def fit_emulator(runs: CurveRuns, grid: Grid, values: Floats, rows: Ints, seed: int) -> Emulator:
    """To the runs `rows`. `values` is (runs, grid points), with NaN where a run does not reach."""
    encoder, sample = _sample(runs, rows, seed)
    values = values[rows]
    known, whole = ~np.isnan(values), filled(values)
    sizes = np.sqrt((whole**2).mean(axis=1, keepdims=True))
    sizes = np.maximum(sizes, FAINTEST * sizes.mean() or 1)
    heights, positions = aligned(whole / sizes, known, grid)
    logs = filled(np.log(values)) if values[known].min() > 0 else None
    averaged = len(rows) <= MOST_AVERAGED_ROWS and sample.x.shape[1] <= MOST_CURVES
    views, held_out = [], []
    for fitter in (_Fitter(sample, additive) for additive in (False, True)[: 1 + averaged]):
        size, none = fitter.shapes(np.log(sizes)), (None, None)
        parts = [
            (fitter.shapes(whole), none, none, False),
            (fitter.shapes(whole / sizes), size, none, False),
            (fitter.shapes(heights), size, fitter.shapes(positions), False),
            *([] if logs is None else [(fitter.shapes(logs), none, none, True)]),
        ]
        for height, scale, position, logged in parts:
            views.append(View(heights=height[0], sizes=scale[0], positions=position[0], logged=logged))
            held_out.append(views[-1].restored(height[1], scale[1], position[1], grid.starts))
    weights = _weights(np.array([(each - values)[known] for each in held_out]))
    deviation = fit_member(replace(sample, y=fit_basis(whole, 1).scores[:, 0])).uncertainty
    return Emulator(
        encoder=encoder,
        starts=grid.starts,
        views=tuple(view for view, weight in zip(views, weights, strict=True) if weight),
        weights=weights[weights > 0],
        limits=runs.limits,
        deviation=deviation,
        usual_deviation=float(np.mean((deviation.left_out() / deviation.signal) ** 2)),
    )


def fit_turns(runs: CurveRuns, reached: Floats, seed: int) -> Shapes:
    """`reached` is as in `CurveModel`."""
    sample = _sample(runs, np.arange(len(reached)), seed)[1]
    return _Fitter(sample, False).shapes(filled(reached.reshape(len(reached), -1)))[0]


def _sample(runs: CurveRuns, rows: Ints, seed: int) -> tuple[Encoder, Sample]:
    y, none = np.zeros(len(runs.x)), np.zeros(len(runs.x), bool)
    dataset = Dataset(runs.inputs, runs.target, runs.x, y, runs.rows, runs.groups, none, none, derived=runs.derived)
    encoder = fit_encoder(dataset, rows, y[rows], Preprocessing())
    groups = np.unique(runs.groups[rows], return_inverse=True)[1]
    return encoder, Sample(encoder(runs.x[rows]), y[rows], groups, seed, "quick")


def _weights(errors: Floats) -> Floats:
    """For `errors` (views, points): weights that add up to 1, and give the least squared error."""
    squares = (errors**2).sum(axis=1)
    if not squares.min():
        return np.eye(len(errors))[squares.argmin()]
    # In units of each view's own error, so that a wild one does not swamp the arithmetic.
    unit, scales = errors / np.sqrt(squares)[:, None], np.sqrt(squares.min() / squares)
    root = np.linalg.cholesky(unit @ unit.T + EVENNESS * np.eye(len(errors)))
    weights = scales * nnls(root.T, np.linalg.solve(root, scales))[0]
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return np.asarray(weights / weights.sum())
