"""From runs to a scored model of their curves."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.benchmark.results import Score
from core.benchmark.scores import COVERAGE
from core.curves.bands import Points, fit_band
from core.curves.grid import MOST_POINTS, Grid, common_grid
from core.curves.model import CurveModel, Emulator, Shapes, error_terms
from core.curves.results import CurveResult
from core.curves.runs import CurveRuns
from core.errors import InputError
from core.models.domain_fitting import fit_domain
from core.numbers import counted
from core.tables.cleaning.ledger import row_list
from core.workers.tasks import Runner, Task

FEWEST_SETTINGS, MOST_RUNS = 5, 1000
FEW_SETTINGS, FOLDS_FOR_FEW = 40, 10
"""With fewer settings, a fifth of them less would understate the model."""
NOTABLE_LOSS = 0.02
"""The share of a curve's points that may lie off the grid without a word."""


def check_runs(runs: CurveRuns) -> None:
    header = runs.target.header
    if (settings := len(np.unique(runs.groups))) < FEWEST_SETTINGS:
        raise InputError(
            f"'{header}' has curves at {counted(settings, 'independent setting')}, and a model needs at least "
            f"{FEWEST_SETTINGS}. Add runs."
        )
    for variable, values in zip(runs.inputs, runs.x.T, strict=True):
        if variable.log:
            variable.check_logarithm(values)


def fit_curves(runs: CurveRuns, runner: Runner, folds: int = 5, seed: int = 0) -> CurveResult:
    """Each fold repeats the whole fit, with the choice of its components and weights."""
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    runs, grid, values, notes = runner.call(_on_a_grid, runs)
    groups, everyone = np.unique(runs.groups, return_inverse=True)[1], np.arange(len(values))
    settings = int(groups.max()) + 1
    folds = min(settings, max(folds, FOLDS_FOR_FEW) if settings < FEW_SETTINGS else folds)
    fold = np.random.default_rng(seed).permutation(settings)[groups] % folds
    tasks = [Task(_fitted, (everyone[fold != number],), number) for number in range(-1, folds)]
    emulators = {}
    runner.report(0, "Fitting the curves")
    for outcome in runner.run(tasks, (runs, grid, values, seed)):
        emulators[outcome.key] = outcome.result()
        runner.report(len(emulators) / (len(tasks) + 1), "Predicting each run's curve without it")
    held_out, doubts = np.empty_like(values), np.empty((len(values), 1))
    for number in range(folds):
        x = runs.x[fold == number]
        held_out[fold == number], doubts[fold == number] = emulators[number](x), emulators[number].doubt(x)
    result = runner.call(_scored, runs, grid, values, emulators[-1], held_out, doubts, seed)
    return replace(result, folds=folds, notes=notes)


def _on_a_grid(runs: CurveRuns) -> tuple[CurveRuns, Grid, Floats, tuple[str, ...]]:
    """Without the runs that have nothing on it."""
    check_runs(runs)
    notes = []
    if len(runs.rows) > MOST_RUNS:
        notes.append(f"Of the {len(runs.rows):,} runs, a random {MOST_RUNS:,} were used.")
        runs = _only(runs, np.random.default_rng(0).permutation(len(runs.rows)) < MOST_RUNS)
    grid = common_grid(runs.curves)
    values = np.array([grid.resample(curve) for curve in runs.curves])
    lost = np.array([np.isnan(grid.place(curve)).mean() for curve in runs.curves])
    kept = ~np.isnan(values).all(axis=1) & (lost < 1)
    if (short := kept & (np.isnan(values).mean(axis=1) > 5 * NOTABLE_LOSS)).any():
        notes.append(
            f"{counted(int(short.sum()), 'run')} of {len(kept)} covered only part of the curve, and counted there."
        )
    if (long := lost > NOTABLE_LOSS).any():
        where = f"{counted(int(long.sum()), 'row')} ({row_list(runs.rows[long])})"
        notes.append(f"Points that too few other runs reach were left out of {where}.")
    runs = _only(runs, kept)
    check_runs(runs)
    if not np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values)).any():
        raise InputError(f"'{runs.target.header}' is the same curve in every run. Choose another target.")
    return runs, grid, values[kept], tuple(notes)


def _only(runs: CurveRuns, kept: Bools) -> CurveRuns:
    curves = tuple(curve for curve, keep in zip(runs.curves, kept, strict=True) if keep)
    return replace(runs, x=runs.x[kept], rows=runs.rows[kept], groups=runs.groups[kept], curves=curves)


def _fitted(runs: CurveRuns, grid: Grid, values: Floats, seed: int, rows: Ints) -> Emulator:
    from core.curves.fitting import fit_emulator

    return fit_emulator(runs, grid, values, rows, seed)


def _scored(
    runs: CurveRuns, grid: Grid, values: Floats, emulator: Emulator, held_out: Floats, doubts: Floats, seed: int
) -> CurveResult:
    points, reached = _points(runs, grid), _reached(grid, values)
    floor, growth = fit_band(grid, points, held_out, doubts)
    half = np.sqrt((floor + np.tensordot(growth, error_terms(held_out, grid.starts), 1)) * doubts)
    errors, weights = points.of(held_out) - points.y, points.weights
    known = ~np.isnan(values)
    mean = np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)
    variance = weights @ (np.interp(points.index, np.arange(len(mean)), mean) - points.y) ** 2
    squared = float(weights @ errors**2)
    logged = tuple(place for place, each in enumerate(runs.inputs) if each.log)
    model = CurveModel(
        grid=grid.x,
        emulator=emulator,
        floor=floor,
        growth=growth,
        domain=fit_domain(runs.x, np.array([len(each.categories) for each in runs.inputs]), logged),
        reached=reached,
        turns=_turns(runs, reached, seed) if len(grid.starts) > 1 else None,
    )
    return CurveResult(
        inputs=runs.inputs,
        target=runs.target,
        along=runs.along,
        model=model,
        score=Score(float(1 - squared / variance), float(weights @ abs(errors)), squared**0.5),
        bound=points.quantile(abs(errors), COVERAGE),
        folds=0,
        rows=runs.rows,
        held_out=np.clip([held_out, held_out - half, held_out + half], *runs.limits),
        errors=np.sqrt(np.bincount(points.run, errors**2) / np.bincount(points.run)),
        shares=_shares(emulator, runs.x, known, seed),
    )


def _turns(runs: CurveRuns, reached: Floats, seed: int) -> Shapes:
    from core.curves.fitting import fit_turns

    return fit_turns(runs, reached, seed)


def _points(runs: CurveRuns, grid: Grid) -> Points:
    """Of a long record, an even sample."""
    parts = []
    for number, curve in enumerate(runs.curves):
        index = grid.place(curve)
        on = np.flatnonzero(~np.isnan(index))
        on = on[:: len(on) // (MOST_POINTS + 1) + 1]
        parts.append((np.full(len(on), number), index[on], curve.y[on]))
    return Points(*map(np.concatenate, zip(*parts, strict=True)))


def _reached(grid: Grid, values: Floats) -> Floats:
    index = np.where(np.isnan(values), np.nan, np.arange(len(grid.x)))
    ends = [[np.fmin.reduce(index[:, leg], axis=1), np.fmax.reduce(index[:, leg], axis=1)] for leg in grid.legs]
    return np.array(ends).transpose(2, 0, 1)


def _shares(emulator: Emulator, x: Floats, known: Bools, seed: int) -> Floats:
    """How far the curves move when one input's values are dealt to other runs."""
    random = np.random.default_rng(seed)
    rows = np.resize(random.permutation(len(x)), 200)
    usual, others, changes = emulator(x[rows]), x[random.permutation(rows)], []
    for moved in np.eye(x.shape[1], dtype=bool):
        changes.append(np.mean((emulator(np.where(moved, others, x[rows])) - usual)[known[rows]] ** 2))
    return np.array(changes) / (sum(changes) or 1)
