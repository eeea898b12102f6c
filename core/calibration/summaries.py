"""A measurement and its simulated runs, as the same few numbers. A curve becomes its means over a few stretches.

A stretch is a piece of the curve that responds to the parameters in one way. The elastic start of a shear test thus
gets a model and an error of its own, and is not lost in the scatter after the peak.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.question import Measurement
from core.calibration.simulated import Output
from core.curves.curve import Curve
from core.curves.grid import Grid, common_grid
from core.errors import InputError
from core.numbers import counted

FEWEST_RUNS = 4
STRETCHES = 7
NEIGHBOURS = 0.6
"""The correlation of a systematic error between one stretch and the next."""
USUAL_ERROR = 0.1
"""Of a measurement that shows no error of its own, as a share of the standard deviation among the runs."""
MOST_SHOWN = 600


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary:
    output: Output
    runs: Floats
    """(runs, parts), NaN where a run stopped short."""
    measured: Floats
    covariance: Floats
    """Of the errors of `measured`."""
    shown: Curve
    """The measurement for a chart. A number is one point."""
    shown_errors: Floats
    shown_runs: Floats
    """(runs, the points of `shown`)"""
    assumed_error: float | None = None
    """Where neither an error nor repeats were given."""
    unused: float = 0.0
    """The share of a curve's points that lie beyond the runs."""

    def unfolded(self, parts: Floats) -> tuple[Floats, Floats]:
        """The likeliest (rows, shown points) for these (rows, parts), and each point's scatter about that."""
        if self.output.along is None:
            return parts, np.zeros(1)
        centre, size = np.nanmean(self.runs, axis=0), np.nanstd(self.runs, axis=0) + 1e-300
        whole = np.isfinite(self.runs).all(axis=1) & np.isfinite(self.shown_runs).all(axis=1)
        rows = whole if whole.sum() >= FEWEST_RUNS else slice(None)
        middle = np.nanmean(self.shown_runs, axis=0)
        a, b = np.nan_to_num((self.runs[rows] - centre) / size), np.nan_to_num(self.shown_runs[rows] - middle)
        slopes = np.linalg.solve(a.T @ a + 1e-3 * np.eye(len(centre)), a.T @ b)
        left = np.sqrt(((b - a @ slopes) ** 2).sum(axis=0) / max(len(a) - len(centre), 1))
        return middle + (parts - centre) / size @ slopes, left


def along_the_curve(count: int, correlation: float = NEIGHBOURS) -> Floats:
    return np.asarray(correlation ** np.abs(np.subtract.outer(np.arange(count), np.arange(count))))


def summarise(measurement: Measurement, output: Output, label: str) -> Summary:
    if len(output.x) < FEWEST_RUNS:
        raise InputError(f"'{label}' has {counted(len(output.x), 'simulated run')}, and needs {FEWEST_RUNS} at least.")
    if bool(measurement.curves) != (output.along is not None):
        kinds = ("a curve", "a number") if output.along else ("a number", "a curve")
        raise InputError(f"'{label}' is {kinds[0]} in the simulation, but {kinds[1]} was measured.")
    errors = [measurement.error or 0, *([] if measurement.point_errors is None else measurement.point_errors)]
    if not all(map(math.isfinite, measurement.values)) or any(error < 0 or error == math.inf for error in errors):
        raise InputError(f"The measurement of '{label}' must be finite, and its error cannot be below 0.")
    return _curve(measurement, output, label) if measurement.curves else _number(measurement, output)


def imagined(output: Output) -> Summary:
    """As if the result had been measured, with the usual error."""
    if output.values is not None:
        return summarise(Measurement(test="", response="", values=(float(np.median(output.values)),)), output, "")
    longest = max(output.curves, key=lambda curve: np.abs(np.diff(curve.x)).sum())
    return summarise(Measurement(test="", response="", curves=(longest,)), output, "")


def _spread(values: Floats) -> float:
    """A standard deviation that a few wild runs do not set."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))) or values.std())


def _widening(repeats: int) -> float:
    """A few repeats may well agree by chance: Student's 90% interval over the normal one."""
    from scipy.special import ndtri, stdtrit

    return float(stdtrit(repeats - 1, 0.95) / ndtri(0.95))


def _number(measurement: Measurement, output: Output) -> Summary:
    assert output.values is not None
    values = np.array(measurement.values)
    scatter = float(values.std(ddof=1)) if np.ptp(values) else 0.0
    if measurement.error:
        error = max(measurement.error, scatter) / math.sqrt(len(values))
    elif scatter:
        error = scatter * _widening(len(values)) / math.sqrt(len(values))
    else:
        error = USUAL_ERROR * (_spread(output.values) or abs(values[0]) or 1.0)
    runs, measured = output.values[:, None], values.mean(keepdims=True)
    return Summary(
        output=output,
        runs=runs,
        measured=measured,
        covariance=np.array([[error**2]]),
        shown=Curve(np.zeros(1), measured),
        shown_errors=np.array([error]),
        shown_runs=runs,
        assumed_error=None if measurement.error or scatter else error,
    )


def _curve(measurement: Measurement, output: Output, label: str) -> Summary:
    assert output.along
    grid, first = common_grid(output.curves), measurement.curves[0]
    values = np.array([grid.resample(curve) for curve in output.curves])
    index = grid.place(first)
    below = np.clip(np.nan_to_num(index).astype(int), 0, len(grid.x) - 1)
    above = np.where(index > below, np.minimum(below + 1, len(grid.x) - 1), below)
    reached = np.isfinite(values).sum(axis=0) >= max(FEWEST_RUNS, len(values) / 4)
    used = np.flatnonzero(np.isfinite(index + first.y) & reached[below] & reached[above])
    if len(used) < min(2, len(first.x)):
        span = f"{grid.x.min():g} to {grid.x.max():g}"
        raise InputError(
            f"The measured '{label}' runs from {first.x.min():g} to {first.x.max():g} in '{output.along.label}', "
            f"and the simulated ones from {span}. Check the unit and the sign."
        )
    index, below, above = index[used], below[used], above[used]
    repeats = np.array([first.y[used], *(_at(grid, curve, index) for curve in measurement.curves[1:])])

    def simulated(points: Ints) -> Floats:
        share = index[points] - below[points]
        return values[:, below[points]] * (1 - share) + values[:, above[points]] * share

    shown = np.unique(np.linspace(0, len(used) - 1, MOST_SHOWN).round().astype(int))
    bins = np.array_split(np.arange(len(used)), len(shown))
    starts = np.array([each[0] for each in bins])[_stretches(simulated(shown))]
    stretches = [np.arange(start, end) for start, end in pairwise([*starts, len(used)])]
    mean = np.nanmean(repeats, axis=0)
    rough = _roughness(index, mean) or USUAL_ERROR * float(np.nanstd(values, axis=0).mean()) or 1e-9
    if measurement.point_errors is not None:
        errors = np.nan_to_num(measurement.point_errors[used], nan=rough)
    else:
        errors = np.full(len(used), measurement.error / math.sqrt(len(repeats)) if measurement.error else rough)
    is_assumed = measurement.point_errors is None and not measurement.error and len(repeats) == 1
    # Only what shows as roughness averages out. The rest of an error is the same for many points.
    white = np.array([np.sum(np.minimum(errors[each], rough) ** 2) / len(each) ** 2 for each in stretches])
    lasting = np.array([np.mean(np.maximum(errors[each] ** 2 - rough**2, 0)) for each in stretches])
    if len(repeats) > 1:
        gaps = np.nan_to_num(repeats - mean)
        between = np.array([(gaps[:, each].mean(axis=1) ** 2).sum() for each in stretches]) / (len(repeats) - 1)
        lasting = np.maximum(lasting, (between + between.mean()) / 2 * _widening(2 * len(repeats)) ** 2 / len(repeats))
        errors = np.maximum(errors, np.repeat(np.sqrt(lasting), [len(each) for each in stretches]))
    means = [simulated(each[:: 1 + len(each) // MOST_SHOWN]).mean(axis=1) for each in stretches]
    return Summary(
        output=output,
        runs=np.column_stack(means),
        measured=np.array([mean[each].mean() for each in stretches]),
        covariance=np.diag(white) + np.sqrt(np.outer(lasting, lasting)) * along_the_curve(len(stretches)),
        shown=Curve(first.x[used][shown], mean[shown]),
        shown_errors=errors[shown],
        shown_runs=simulated(shown),
        assumed_error=rough if is_assumed else None,
        unused=1 - len(used) / len(first.x),
    )


def _at(grid: Grid, curve: Curve, index: Floats) -> Floats:
    places = grid.place(curve)
    order = np.argsort(places)[: np.isfinite(places).sum()]
    if not len(order):
        raise InputError("A repeat of a measured curve lies wholly outside the simulated ones. Check its unit.")
    return np.asarray(np.interp(index, places[order], curve.y[order], left=np.nan, right=np.nan))


def _roughness(index: Floats, y: Floats) -> float:
    """The standard deviation of white noise that would take points as far from the line through their neighbours."""
    if len(y) < 5:
        return 0.0
    before, after = np.diff(index)[:-1], np.diff(index)[1:]
    share = np.clip(np.divide(before, before + after, out=np.full(len(before), 0.5), where=before + after > 0), 0, 1)
    off = (y[1:-1] - y[:-2] * (1 - share) - y[2:] * share) / np.sqrt(1 + share**2 + (1 - share) ** 2)
    return _spread(off)


def _stretches(runs: Floats) -> Ints:
    """The first column of each, by Ward's merging of neighbours whose values move together from run to run."""
    spread = np.nanstd(runs, axis=0)
    sums = np.nan_to_num((runs - np.nanmean(runs, axis=0)) / (spread + 0.02 * spread.mean() + 1e-300)).T
    starts, sizes = np.arange(len(sums)), np.ones(len(sums))
    while len(starts) > STRETCHES:
        gaps = (np.diff(sums / sizes[:, None], axis=0) ** 2).sum(axis=1)
        at = int(np.argmin((gaps + 1e-9) / (1 / sizes[:-1] + 1 / sizes[1:])))
        sums[at], sizes[at] = sums[at] + sums[at + 1], sizes[at] + sizes[at + 1]
        sums, sizes, starts = np.delete(sums, at + 1, axis=0), np.delete(sizes, at + 1), np.delete(starts, at + 1)
    return starts
