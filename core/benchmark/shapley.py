"""SHAP values of any model, from its predictions alone.

A set of inputs is worth the mean prediction when they keep a row's values and the others take those of background
rows (interventional SHAP; Lundberg and Lee, 2017). A category is one input, however the model encodes it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.probing import probe
from core.models.surrogate import Surrogate

Predict = Callable[[Floats], Floats]

SECONDS = 1.5
FEWEST_ROWS, MOST_ROWS = 40, 500
FEWEST_BACKGROUND, MOST_BACKGROUND = 4, 64
ROWS_FOR_EACH_BACKGROUND = 8
# With this many pairs of a row and a background row in reach, every set of inputs is tried.
PAIRS_FOR_EXACT = 2000
CANDIDATE_ROWS = 2000
LEAST_SCATTER = 0.03
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Shapley:
    """For every row, `base + values.sum()` is the model's prediction."""

    rows: Ints
    """The table rows that were explained: all, or a random sample."""
    x: Floats
    values: Floats
    """(rows, inputs), in the target's unit."""
    base: float
    background_rows: int
    exact: bool
    """Every set of inputs was tried, and not a sample of their orders."""

    @property
    def importance(self) -> Floats:
        return np.abs(self.values).mean(axis=0)

    @property
    def order(self) -> Ints:
        """The inputs, most important first."""
        return np.argsort(-self.importance, kind="stable")

    def trend(self, index: int) -> float:
        """From -1 to 1: how steadily the prediction falls or rises with an input."""
        known = np.isfinite(self.x[:, index])
        x, values = self.x[known, index], self.values[known, index]
        if len(x) < 3 or np.ptp(x) == 0 or np.ptp(values) == 0:
            return 0.0
        return float(np.corrcoef(np.searchsorted(np.sort(x), x), values)[0, 1])

    def partner(self, index: int) -> int | None:
        """The input that best accounts for the scatter in another's effect, if one clearly does."""
        width, count = self.x.shape[1], len(self.x)
        if width < 2 or count < 20:
            return None
        along = np.argsort(self.x[:, index], kind="stable")
        # Between neighbours along the input, what is left of a step in its effect comes from the other inputs.
        steps, moves = np.diff(self.values[along, index]), np.diff(_standardised(self.x)[along], axis=0)
        if np.median(np.abs(steps)) <= LEAST_SCATTER * self.importance[index]:
            return None
        stretches = np.array_split(np.arange(count - 1), max(2, min(count // 25, 6)))
        agreement = sum(np.abs(steps[part] @ moves[part]) for part in stretches)
        strength = agreement / (np.linalg.norm(steps) * np.linalg.norm(moves, axis=0) + 1e-300)
        strength[index] = 0
        return int(strength.argmax()) if strength.max() > max(0.3, 4 / math.sqrt(count)) else None


def shapley_values(surrogate: Surrogate, x: Floats, rows: Ints, seed: int) -> Shapley:
    """Explain as many of the rows `x` as the model's speed allows. `rows` are their places in the table."""
    random = np.random.default_rng(seed)
    candidates = random.permutation(len(x))[:CANDIDATE_ROWS]
    predict, affordable = probe(surrogate, x[candidates], SECONDS)
    width = x.shape[1]
    exact = width <= 3 or 2**width * min(PAIRS_FOR_EXACT, len(x) ** 2) <= affordable
    pairs = affordable // (2**width if exact else 2 * width)
    count = min(len(x), max(FEWEST_ROWS, min(math.isqrt(pairs * ROWS_FOR_EACH_BACKGROUND), MOST_ROWS)))
    explained = np.sort(candidates[:count])
    background = _representative(predict, x[candidates], max(FEWEST_BACKGROUND, min(pairs // count, MOST_BACKGROUND)))
    if exact:
        values = exact_values(predict, x[explained], background)
    else:
        values = sampled_values(predict, x[explained], background, random)
    # An input that the model ignores is left with rounding errors.
    values[:, np.abs(values).max(axis=0) < 1e-11 * np.abs(values).max()] = 0
    return Shapley(
        rows=rows[explained],
        x=x[explained],
        values=values,
        base=float(predict(background).mean()),
        background_rows=len(background),
        exact=exact,
    )


def exact_values(predict: Predict, x: Floats, background: Floats) -> Floats:
    width = x.shape[1]
    sets = (np.arange(2**width)[:, None] >> np.arange(width)) % 2 == 1
    sizes = sets.sum(axis=1)[:, None]
    # The share of all orders in which an input comes right after a given set of this many others.
    share = np.array([1 / (width * math.comb(width - 1, others)) for others in range(width)] + [0])
    weights = np.where(sets, share[sizes - 1], -share[sizes])
    return np.mean([_mixtures(predict, x, row, sets) for row in background], axis=0) @ weights


def sampled_values(predict: Predict, x: Floats, background: Floats, random: np.random.Generator) -> Floats:
    """Walks from each background row to each row, an input at a time, in one random order and in its reverse.

    A walk's steps add up to the whole difference, so additivity is exact. So are the effects of single inputs and
    of pairs, since each input of a pair comes first once.
    """
    width = x.shape[1]
    values = np.zeros(x.shape)
    for row in background:
        order = random.permutation(width)
        for places in (order, width - 1 - order):
            walk = _mixtures(predict, x, row, places < np.arange(width + 1)[:, None])
            values += np.diff(walk, axis=1)[:, places]
    return values / (2 * len(background))


def _mixtures(predict: Predict, x: Floats, other: Floats, sets: np.ndarray) -> Floats:
    """(rows, sets): the prediction with the inputs of a set from a row of `x`, and the rest from `other`."""
    parts = np.array_split(x, min(len(x), math.ceil(len(x) * sets.size / CELLS_AT_ONCE)))
    predicted = [predict(np.where(sets, part[:, None], other).reshape(-1, len(other))) for part in parts]
    return np.concatenate(predicted).reshape(len(x), len(sets))


def _representative(predict: Predict, x: Floats, count: int) -> Floats:
    """Rows whose inputs and predictions have the means and spreads of all, far more nearly than a random few."""
    if count >= len(x):
        return x
    plain = _standardised(np.column_stack([x, predict(x)]))
    plain[:, -1] *= math.sqrt(x.shape[1])
    moments = np.column_stack([plain, _standardised(plain**2) / 2])
    picked: list[int] = []
    for _ in range(count):
        misfit = ((moments[picked].sum(axis=0) + moments) ** 2).sum(axis=1)
        misfit[picked] = np.inf
        picked.append(int(misfit.argmin()))
    return x[picked]


def _standardised(x: Floats) -> Floats:
    """Missing values, and columns without spread, become 0."""
    known = np.ma.masked_invalid(x)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)
