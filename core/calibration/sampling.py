"""Draws from a density on the unit cube: tempering finds its modes, and Metropolis chains then prove convergence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

Density = Callable[[Floats], Floats]
"""The logarithm, up to a constant, at (points, dimensions)."""

PARTICLES, MOVES_A_STAGE, MOST_STAGES = 512, 3, 40
CHAINS, STEPS_A_ROUND, MOST_ROUNDS = 64, 40, 40
MOST_R_HAT, LEAST_EFFECTIVE = 1.05, 400
"""The usual limits of Gelman and Rubin's diagnostic on split chains, and of the effective number of draws."""
KEPT = 2000
CLUSTERS, FREEDOM = 8, 6


@dataclass(frozen=True, eq=False)
class Draws:
    points: Floats
    r_hat: float
    effective: float

    @property
    def converged(self) -> bool:
        return self.r_hat < MOST_R_HAT and self.effective >= LEAST_EFFECTIVE


def sample(density: Density, start: Floats, random: np.random.Generator) -> Draws:
    """`start` is drawn evenly from where the density is above 0."""
    points = start[random.integers(len(start), size=PARTICLES)] if len(start) < PARTICLES else start[:PARTICLES]
    logs, power = density(points), 0.0
    for stage in range(MOST_STAGES):
        step = _next_step(logs, 1 - power) if stage < MOST_STAGES - 1 else 1 - power
        weights, power = np.exp(step * (logs - logs.max())), power + step
        chosen = np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(PARTICLES) + 0.5) / PARTICLES)
        points, logs = points[chosen], logs[chosen]
        mover = _Mover(density, points, power, random)
        for _ in range(MOVES_A_STAGE):
            points, logs = mover.moved(points, logs)
        if power > 1 - 1e-12:
            break
    return _chains(density, points, logs, random)


def diagnose(chains: Floats) -> tuple[float, float]:
    """Rank-normalised split R-hat and bulk effective draws (Vehtari et al. 2021) of (steps, chains, dimensions).

    Each is that of the worst dimension.
    """
    from scipy.special import ndtri

    steps = len(chains) // 2
    halves = np.concatenate([chains[:steps], chains[len(chains) - steps :]], axis=1)
    flat = halves.reshape(-1, halves.shape[2])
    ranks = [
        (np.searchsorted(s, c) + np.searchsorted(s, c, "right") + 1) / 2
        for s, c in zip(np.sort(flat.T), flat.T, strict=True)
    ]
    z = ndtri((np.transpose(ranks) - 3 / 8) / (len(flat) + 1 / 4)).reshape(halves.shape)
    within = np.maximum(z.var(axis=0, ddof=1).mean(axis=0), 1e-12)
    pooled = within * (steps - 1) / steps + z.mean(axis=0).var(axis=0, ddof=1)
    spectrum = np.abs(np.fft.rfft(z - z.mean(axis=0), 2 * steps, axis=0)) ** 2
    correlations = 1 - (within - np.fft.irfft(spectrum.mean(axis=1), axis=0)[:steps] / steps) / pooled
    pairs = correlations[: steps // 2 * 2].reshape(steps // 2, 2, -1).sum(axis=1)
    memory = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum(axis=0) - 1
    return float(np.sqrt(pooled / within).max()), float(len(flat) / max(memory.max(), 1))


def _next_step(logs: Floats, most: float) -> float:
    """The rise in power that halves the effective number of particles."""
    steps = most * np.geomspace(1e-9, 1, 120)
    weights = np.exp(np.outer(steps, logs[np.isfinite(logs)] - logs.max()))
    enough = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1) >= weights.shape[1] / 2
    return float(steps[max(enough.sum() - 1, 0)])


def _chains(density: Density, points: Floats, logs: Floats, random: np.random.Generator) -> Draws:
    """The proposals learn from the draws so far, but only between rounds. The first quarter is warm-up."""
    some = random.permutation(len(points))[:CHAINS]
    crowd, now, trace = points, (points[some], logs[some]), []
    for _ in range(MOST_ROUNDS):
        mover = _Mover(density, crowd, 1.0, random)
        for _ in range(STEPS_A_ROUND):
            now = mover.moved(*now)
            trace.append(now[0])
        chains = np.array(trace[len(trace) // 4 :])
        kept = random.permutation(chains.reshape(-1, points.shape[1]))[:KEPT]
        draws, crowd = Draws(kept, *diagnose(chains)), np.vstack([points, kept])
        if draws.converged:
            break
    return draws


class _Mover:
    """Proposes a fresh point from a mixture that is fitted to the crowd, or a step along a difference within it."""

    def __init__(self, density: Density, crowd: Floats, power: float, random: np.random.Generator) -> None:
        self._density, self._crowd, self._power, self._random = density, crowd, power, random
        self._mixture = _Mixture(_opened(crowd), random)
        self._tried, self._taken = 2.0, 2.0

    def moved(self, points: Floats, logs: Floats) -> tuple[Floats, Floats]:
        random, count = self._random, len(points)
        first, second = self._crowd[random.integers(len(self._crowd), size=(2, count))]
        proposed = points + 10 ** random.uniform(-1.3, 0, (count, 1)) * (
            first - second + 1e-4 * random.normal(size=points.shape)
        )
        fresh = random.random(count) < np.clip(4 * self._taken / self._tried, 0.2, 0.9)
        proposed[fresh] = _closed(self._mixture.draw(int(fresh.sum()), random))
        inside = ((proposed > 0) & (proposed < 1)).all(axis=1)
        new, odds = np.full(count, -np.inf), np.zeros(count)
        if inside.any():
            new[inside] = self._density(proposed[inside])
        odds[fresh & inside] = self._chance(points[fresh & inside]) - self._chance(proposed[fresh & inside])
        taken = np.log(random.random(count)) < self._power * (new - logs) + odds
        self._tried, self._taken = self._tried + fresh.sum(), self._taken + (taken & fresh).sum()
        return np.where(taken[:, None], proposed, points), np.where(taken, new, logs)

    def _chance(self, points: Floats) -> Floats:
        opened = _opened(points)
        return self._mixture.log_density(opened) + (opened**2).sum(axis=1) / 2


class _Mixture:
    """Of Student's t, fitted by a few rounds of expectation and maximisation. One part spans the whole crowd."""

    def __init__(self, points: Floats, random: np.random.Generator) -> None:
        count, size = points.shape
        whole = np.atleast_2d(np.cov(points.T)) + 1e-10 * np.eye(size)
        white = points @ np.linalg.inv(np.linalg.cholesky(whole)).T
        seeds = white[random.choice(count, int(np.clip(count // (8 * size + 16), 1, CLUSTERS)), replace=False)]
        shares = np.eye(len(seeds))[((white[:, None] - seeds) ** 2).sum(axis=2).argmin(axis=1)].T
        for _ in range(8):
            shares = np.vstack([shares, np.full(count, 0.05)]) + 1e-12
            totals = shares.sum(axis=1)
            self._weights, self._means = totals / totals.sum(), shares @ points / totals[:, None]
            gaps = points - self._means[:, None]
            scatter = (gaps * shares[:, :, None]).mT @ gaps
            pooled = scatter[:-1].sum(axis=0) / count + 1e-6 * whole
            self._roots = np.linalg.cholesky((scatter + size * pooled) / (totals + size)[:, None, None])
            self._inverses = np.linalg.inv(self._roots)
            parts = self._parts(points)[:-1]
            shares = np.exp(parts - np.logaddexp.reduce(parts))

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        parts = random.choice(len(self._weights), count, p=self._weights)
        steps = (self._roots[parts] @ random.normal(size=(count, self._means.shape[1], 1)))[:, :, 0]
        return self._means[parts] + steps * np.sqrt(FREEDOM / random.chisquare(FREEDOM, (count, 1)))

    def log_density(self, points: Floats) -> Floats:
        return np.logaddexp.reduce(self._parts(points))

    def _parts(self, points: Floats) -> Floats:
        squares = (((points - self._means[:, None]) @ self._inverses.mT) ** 2).sum(axis=2)
        heights = np.log(self._weights) + np.log(np.diagonal(self._inverses, axis1=1, axis2=2)).sum(axis=1)
        return heights[:, None] - (FREEDOM + points.shape[1]) / 2 * np.log1p(squares / FREEDOM)


def _opened(points: Floats) -> Floats:
    """The cube's faces move to infinity, and an even density becomes a normal one."""
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(points, 1e-12, 1 - 1e-12)))


def _closed(points: Floats) -> Floats:
    from scipy.special import ndtr

    return np.asarray(ndtr(points))
