"""A Gaussian process about a quadratic, which says how sure a few runs are of each setting."""

import itertools
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.block_shifts import block_shifts, width_in_new_block
from core.models.forms import in_chunks, matern, squared_distances
from core.models.intervals import Z_90
from core.models.surrogate import Surrogate
from core.tables.dataset import Dataset
from core.tables.patterns import row_labels

CURVATURES, BENDS, LENGTHS = (0.03, 0.3), (1e-3, 0.01, 0.1, 1, 10), (0.7, 1.5, 3)
"""The variances of the quadratic terms and of any other bend, against the linear terms', and that bend's length."""
SIGNALS, SHARED = np.geomspace(0.1, 1e8, 40), (0.03, 0.4, 5, 60)
"""The variances of the linear terms and of what a group of runs shares, against that of a run's own noise."""
LEAST_RELEVANCE = 0.2
LEVEL = 100.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Kriging:
    """It works in the units of the model's form."""

    scales: Floats
    """Of the domain's unit features: how much each matters."""
    shape: Floats
    """One each of `CURVATURES`, `BENDS`, `LENGTHS` and `SHARED`, or between them."""
    points: Floats
    level: float
    weights: Floats
    whitening: Floats
    signal: float
    """The prior's variance, as a multiple of `unit` squared."""
    unit: float
    """The standard deviation of a run's own noise, widened as Student's t is for the runs left to estimate it."""
    noise: float
    """The same with what a group of runs shares."""

    def __call__(self, unit: Floats) -> Floats:
        """(rows, 2): the true response's mean and variance."""
        return in_chunks(self._at, (2 * unit - 1) * self.scales, len(self.points))

    @property
    def surprises(self) -> Floats:
        """For each run: its error if it is left out, as a multiple of what is to be expected then."""
        return self.weights / np.linalg.norm(self.whitening, axis=1) / self.unit

    def _at(self, points: Floats) -> Floats:
        between = self.signal * _kernel(points @ self.points.T, squared_distances(points, self.points), self.shape)
        own = self.signal * _kernel((points**2).sum(axis=1), np.zeros(len(points)), self.shape)
        variance = np.maximum(own - ((between @ self.whitening) ** 2).sum(axis=1), 0) * self.unit**2
        return np.column_stack([self.level + between @ self.weights, variance])


def fit_kriging(surrogate: Surrogate, dataset: Dataset) -> Kriging:
    """The noise includes what a block or a whole plot shares, since production makes new ones."""
    from scipy.special import stdtrit

    kept, domain = ~dataset.excluded, surrogate.domain
    x = np.where(np.isnan(dataset.x), domain.typical, dataset.x)[kept]
    y, scales, together = (
        surrogate.predictor.decoder.inverse(dataset.y[kept]),
        _relevance(surrogate, x),
        _together(dataset),
    )
    points, level = (2 * domain.unit(x) - 1) * scales, float(y.mean())
    products, squares = points @ points.T, squared_distances(points, points)
    overlaps, axes = np.linalg.eigh(together)

    def spectrum(shape: Floats) -> tuple[Floats, Floats, Floats]:
        """The kernel's eigenvalues once the noise is made white, the matrix that does both, and `y` in those terms."""
        white = axes / np.sqrt(1 + shape[-1] * np.maximum(overlaps, 0))
        values, vectors = np.linalg.eigh(white.T @ _kernel(products, squares, shape) @ white)
        return np.maximum(values, 0), white @ vectors, (y - level) @ white @ vectors

    # The noise's size is integrated out. The rest is averaged over a grid, by how well each point explains the runs.
    shapes = np.array(list(itertools.product(CURVATURES, BENDS, LENGTHS, SHARED if together.any() else (1,))))
    evidence = []
    for shape in shapes:
        values, _, projected = spectrum(shape)
        sizes = 1 + SIGNALS[:, None] * values
        volume = np.log(sizes).sum(axis=1) + np.log1p(shape[-1] * np.maximum(overlaps, 0)).sum()
        evidence.append(-(volume + len(y) * np.log((projected**2 / sizes).sum(axis=1) + 1e-300)) / 2)
    odds = np.exp(np.array(evidence) - np.max(evidence))
    shape = np.exp(np.average(np.log(shapes), axis=0, weights=odds.sum(axis=1)))
    signal = float(np.exp(np.average(np.log(SIGNALS), weights=odds.sum(axis=0))))
    values, vectors, projected = spectrum(shape)
    sizes = 1 + signal * values
    unit = (
        np.sqrt((projected**2 / sizes).sum() / (len(y) - 1)) * stdtrit(max((1 / sizes).sum(), 3), 0.95) / Z_90 + 1e-12
    )
    # Blocks are few, and may shift the results far more than whole plots do, so they are also judged on their own.
    decoder, in_plot = surrogate.predictor.decoder, unit * np.sqrt(1 + shape[-1] * bool(dataset.blocking.plots))
    shifts, to_width = block_shifts(dataset, np.flatnonzero(kept), decoder.logged), Z_90 * decoder.spread
    in_new_block = width_in_new_block(shifts, in_plot * to_width) / to_width
    return Kriging(
        scales=scales,
        shape=shape,
        points=points,
        level=level,
        weights=vectors @ (projected / sizes),
        whitening=vectors / np.sqrt(sizes),
        signal=signal,
        unit=float(unit),
        noise=float(max(unit * np.sqrt(1 + shape[-1] * together[0, 0]), in_new_block)),
    )


def _together(dataset: Dataset) -> Floats:
    """(runs, runs): how many blocks, whole plots and other groups two runs share, but for mere replicates."""
    kept, blocking = ~dataset.excluded, dataset.blocking
    labels = [block.members[kept] for block in (*blocking.blocks, blocking.plots) if block]
    if not blocking.plots and len(set(dataset.groups[kept])) < len(set(row_labels(dataset.x[kept]))):
        labels.append(dataset.groups[kept])
    return sum((each[:, None] == each for each in labels), np.zeros((kept.sum(), kept.sum())))


def _kernel(products: Floats, squares: Floats, shape: Floats) -> Floats:
    curvature, bend, length, _ = shape
    return LEVEL + products + curvature * products**2 + bend * matern(np.sqrt(5 * squares) / length)


def _relevance(surrogate: Surrogate, x: Floats) -> Floats:
    """For each of the domain's unit features, by how much the model moves when the runs swap that input."""
    counts, base = surrogate.domain.category_counts, surrogate.predict(x)
    order = np.random.default_rng(0).permuted(np.tile(np.arange(len(x)), (4, 1)), axis=1)
    moves = np.array(
        [
            np.std([surrogate.predict(np.where(np.arange(x.shape[1]) == at, x[each], x)) - base for each in order])
            for at in range(x.shape[1])
        ]
    )
    shares = np.sqrt(np.clip(np.nan_to_num(moves / (moves.max() or 1)), LEAST_RELEVANCE**2, 1))
    # A mixture's parts cannot be swapped one by one.
    for relation in surrogate.relations:
        shares[list(relation.places)] = 1
    return np.concatenate([shares[counts == 0], np.repeat(shares, counts) / 2])
