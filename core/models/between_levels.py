"""What a model does between the levels of a design, where there are no runs."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.levels import few_levels
from core.models.domain import Domain
from core.models.forms import Form
from core.models.intervals import Z_90, Curvature, PredictiveDeviation
from core.models.predictor import Predictor
from core.models.surrogate import Surrogate
from core.remembering import once_each
from core.tables.centre_runs import centre_runs
from core.tables.patterns import sample_rows
from core.tables.scales import off_scale

ROWS_TO_VARY = 32
MARKEDLY_WIDER = 1.3
# With two levels, a curve can pass mid-gap this far from the straight line, as a share of the step between them.
UNSEEN_BEND = 0.6


def without_steps(form: Form, x: Floats) -> Form:
    """Trees fitted to a design `x` as a form that agrees with them at the runs, and slopes from level to level."""
    return (any(len(few_levels(values)) for values in x.T) and form.ramped(x)) or form


def gap_widths(predictor: Predictor, domain: Domain, uncertainty: PredictiveDeviation | None) -> tuple[Floats, ...]:
    """For each input, the half-width of a 90% interval for the response midway between each two of its levels.

    It covers the model's departure from a monotone cubic through its own values at the levels, and a bend that the
    levels cannot show. Like any error of interpolation, that bend falls with the square of the gap.
    """
    from scipy.interpolate import PchipInterpolator

    rows = domain.x[sample_rows(len(domain.x), ROWS_TO_VARY)]

    def profiles(index: int, settings: Floats) -> Floats:
        x = np.repeat(rows, len(settings), axis=0)
        x[:, index] = np.tile(off_scale(settings, index in domain.logged), len(rows))
        values = predictor.form(predictor.encoder(x)).reshape(len(rows), -1)
        # A skewed response bends most where it is large, and that must not widen the intervals where it is small.
        return uncertainty.warps.bent_target(values) if uncertainty else values

    def widths(index: int, levels: Floats) -> Floats:
        middles, at_levels = (levels[1:] + levels[:-1]) / 2, profiles(index, levels)
        departure = profiles(index, middles) - PchipInterpolator(levels, at_levels, axis=1)(middles)
        bend = UNSEEN_BEND * np.sqrt(np.mean(np.diff(at_levels) ** 2)) / len(middles) ** 2
        return np.hypot(Z_90 * np.sqrt(np.mean(departure**2, axis=0)), bend)

    return tuple(widths(index, levels) if len(levels) else levels for index, levels in enumerate(domain.scaled_levels))


def shared_curvature(x: Floats, values: Floats) -> Curvature | None:
    """For the runs `x` (rows, inputs) and `values` in the form's units, if a factorial with centre runs."""
    centre, inputs = centre_runs(x)
    if not len(inputs):
        return None
    return Curvature(inputs, float(abs(values[centre].mean() - values[~centre].mean())))


# The window asks with every verdict that it shows.
@once_each
def wider_bound(surrogate: Surrogate) -> float | None:
    """The usual half-width of the interval between the levels, if their gaps make it markedly wider."""
    domain, intervals = surrogate.domain, surrogate.intervals
    # Nobody asks for half of a flag.
    gaps = {at: levels for at, levels in enumerate(domain.levels) if len(levels) and levels.tolist() != [0, 1]}
    if not gaps:
        return None
    x, random = domain.x[sample_rows(len(domain.x), ROWS_TO_VARY)], np.random.default_rng(0)
    for at in gaps:
        levels = domain.scaled_levels[at]
        x[:, at] = off_scale(random.uniform(levels[0], levels[-1], len(x)), at in domain.logged)
    intervals = replace(intervals, block_width=0.0)
    both = intervals, intervals.as_on_levels()
    wider, plain = (np.ptp(each(surrogate.predictor, domain, x), axis=0).mean() for each in both)
    # Two levels show no bend at all, so their score says nothing about the gap.
    blind = any(len(levels) == 2 for levels in gaps.values())
    return float(wider / 2) if blind or wider > MARKEDLY_WIDER * plain else None
