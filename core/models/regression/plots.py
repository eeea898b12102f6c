"""The error that the runs of a whole plot share: its size by REML, and the degrees of freedom that it leaves.

A run's variance is `1 + ratio` times that within a plot, and two runs of one plot have the covariance `ratio`.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints

RATIOS = np.append(0, np.logspace(-4, 10, 57))
"""The likelihood can have two peaks, so the higher is first looked for among these."""
NO_SHARE = 1e-9


@dataclass(frozen=True, eq=False)
class PlotError:
    members: Ints
    """Each run's plot, numbered from 0."""
    ratio: float
    """The variance between plots, over that within them."""
    shares: Floats
    """For each of the residuals' degrees of freedom between plots, how many times it holds the plots' variance."""
    between: float
    """The ordinary residuals' sum of squares between the plots."""
    within: float
    within_freedom: int

    @property
    def freedom(self) -> int:
        return len(self.shares)

    def whitened(self, columns: Floats) -> Floats:
        """(runs, ...) times the inverse root of the runs' covariance, after which ordinary least squares is right."""
        sizes = np.bincount(self.members)
        pull = (1 - (1 + self.ratio * sizes) ** -0.5) / sizes
        return columns - (pull * plot_sums(self.members, columns).T).T[self.members]

    @property
    def precisions(self) -> Floats:
        """The diagonal of the covariance's inverse."""
        return 1 - self.ratio / (1 + self.ratio * np.bincount(self.members)[self.members])

    def freedom_of(self, weights: Floats) -> Floats:
        """Satterthwaite's, for estimates that weigh the runs by `weights` (runs, estimates).

        It rests on the expected information, so in a balanced split plot it is the classical number, even where the
        plots' variance comes out as 0.
        """
        # Each variance is in units of its own estimate's size, which keeps the information well conditioned.
        units = np.array([1, 1 + self.ratio])
        slopes = np.array([np.sum(weights**2, axis=0), np.sum(plot_sums(self.members, weights) ** 2, axis=0)])
        variances = slopes[0] + self.ratio * slopes[1]
        slopes *= units[:, None]
        parts = units[:, None] * np.array([np.ones(self.freedom), self.shares]) / (1 + self.ratio * self.shares)
        information = parts @ parts.T + np.diag([self.within_freedom, 0])
        doubts = np.sum(slopes * np.linalg.solve(information, slopes), axis=0)
        return np.clip(variances**2 / doubts.clip(1e-300), 1, self.freedom + self.within_freedom)


def plot_sums(members: Ints, columns: Floats) -> Floats:
    sums = np.zeros((members.max() + 1, *columns.shape[1:]))
    np.add.at(sums, members, columns)
    return sums


def fit_plot_error(members: Ints, basis: Floats, residuals: Floats) -> PlotError | None:
    """`basis` (runs, columns) is orthonormal, and spans the model whose ordinary residuals are given.

    None if the model leaves no freedom between the plots, or none within them.
    """
    sizes, explained = np.bincount(members), plot_sums(members, basis)
    shares, directions = np.linalg.eigh(np.diag(sizes) - explained @ explained.T)
    left = shares > NO_SHARE * len(members)
    shares, squares = shares[left], (plot_sums(members, residuals) @ directions[:, left]) ** 2 / shares[left]
    freedom = len(members) - basis.shape[1]
    if not 0 < len(shares) < freedom:
        return None
    within = max(float(residuals @ residuals - squares.sum()), 0)
    ratio = _likeliest_ratio(shares, squares, within, freedom) if residuals.any() else 0.0
    return PlotError(
        members=members,
        ratio=ratio,
        shares=shares,
        between=float(squares.sum()),
        within=within,
        within_freedom=freedom - len(shares),
    )


def _likeliest_ratio(shares: Floats, squares: Floats, within: float, freedom: int) -> float:
    from scipy.optimize import brentq

    def slope(ratio: float) -> float:
        spread = 1 + ratio * shares
        return np.sum(shares / spread) - freedom * (squares @ (shares / spread**2)) / (within + squares @ (1 / spread))

    spreads = 1 + np.outer(RATIOS, shares)
    best = int(np.argmin(np.log(spreads).sum(axis=1) + freedom * np.log(within + (squares / spreads).sum(axis=1))))
    low, high = RATIOS[max(best - 1, 0)], RATIOS[min(best + 1, len(RATIOS) - 1)]
    return float(brentq(slope, low, high, rtol=1e-14) if slope(low) < 0 < slope(high) else RATIOS[best])
