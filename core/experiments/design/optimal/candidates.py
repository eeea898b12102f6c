"""The settings among which an optimal design chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.experiments.design.constrained import allowed_sequence, is_sum
from core.experiments.design.factors import DEFAULT_LEVELS, Factor, round_values, settable
from core.experiments.design.optimal.blends import even_blends, settable_blends
from core.optimisation.problem.region import Region
from core.tables.scales import off_scale, on_scale
from core.wording import quoted

SAMPLE, POOL = 8192, 1024
FEWEST_ALLOWED = 256
"""Of the sample. With fewer, the region is a sliver, and points are moved into it."""
MOST_JOINT_SETTINGS = 1200
MOST_STEPS = 20
"""Along a factor in a constraint, so that runs can lie near its edge."""


@dataclass(frozen=True, eq=False)
class Coordinate:
    """What one exchange changes: a factor, or the factors that equalities tie together."""

    places: list[int]
    settings: Floats
    """(settings, places)"""
    hard: bool

    @cached_property
    def neighbours(self) -> Ints:
        """(settings, settings - 1): the others, nearest first."""
        return distances(self.settings, self.settings).argsort(axis=1, kind="stable")[:, 1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidates:
    factors: tuple[Factor, ...]
    """With the parts of a mixture marked, and all that is tied to a hard-to-change factor hard too."""
    region: Region
    coordinates: list[Coordinate]
    tied: list[int]
    """The places of the factors that any constraint names."""
    sample: Floats
    """(points, factors): uniform over the allowed region."""
    pool: Ints
    """(points, coordinates): allowed runs, as lines of each coordinate's settings."""

    def values(self, lines: Ints) -> Floats:
        """(..., factors) for (..., coordinates)."""
        x = np.empty((*lines.shape[:-1], len(self.factors)))
        for index, coordinate in enumerate(self.coordinates):
            x[..., coordinate.places] = coordinate.settings[lines[..., index]]
        return x

    def allows(self, x: Floats) -> Bools:
        """(...) for (..., factors)."""
        breaches = self.region.breaches(x.reshape(-1, x.shape[-1]))
        return np.reshape(~breaches.any(axis=1), x.shape[:-1])


def find_candidates(factors: Sequence[Factor], region: Region, curved: bool) -> Candidates:
    """Only a `curved` model needs runs between the ends of a free factor."""
    rng = np.random.default_rng(0)
    equalities = [one for one in region.constraints if one.equality]
    joined = sorted({place for one in equalities for place in one.places})
    tied = sorted({place for one in region.constraints for place in one.places})
    mixture = len(equalities) == 1 and is_sum(equalities[0]) and not any(factors[p].variable.log for p in joined)
    hard = any(factors[place].hard for place in joined)
    factors = [
        replace(f, part=mixture and p in joined, hard=hard if p in joined else f.hard) for p, f in enumerate(factors)
    ]
    parts = [factor for factor in factors if factor.part]

    count = SAMPLE if tied else FEWEST_ALLOWED
    sample = np.column_stack([spread_over(factor, rng.permutation(count), count) for factor in factors])
    if mixture:
        assert equalities[0].weights is not None
        total = equalities[0].limit / equalities[0].weights[joined[0]]
        sample[:, joined] = even_blends(parts, total, count, rng)
    sample = sample[~region.breaches(sample).any(axis=1)]
    if sliver := len(sample) < FEWEST_ALLOWED:
        sample = allowed_sequence(factors, region, FEWEST_ALLOWED, 0)

    coordinates = [
        Coordinate([place], _levels(f, curved, place in tied, sample[:, place] if sliver else None)[:, None], f.hard)
        for place, f in enumerate(factors)
        if place not in joined
    ]
    if mixture:
        coordinates.append(_joint(joined, settable_blends(parts, total, sample[:POOL, joined], rng), hard))
    elif joined:
        edges = region.settings(rng.integers(3, size=(POOL, region.dimensions)) / 2)
        coordinates.append(
            _joint(joined, np.vstack([sample, edges[~region.breaches(edges).any(axis=1)]])[:, joined], hard)
        )

    drawn = np.column_stack([rng.integers(len(each.settings), size=POOL) for each in coordinates])
    found = Candidates(
        factors=tuple(factors), region=region, coordinates=coordinates, tied=tied, sample=sample, pool=drawn
    )
    if tied:
        near = [distances(sample[:FEWEST_ALLOWED, each.places], each.settings).argmin(axis=1) for each in coordinates]
        drawn = np.vstack([drawn, np.column_stack(near)])
    if not (allowed := found.allows(found.values(drawn))).any():
        texts = quoted(dict.fromkeys(one.text for one in region.constraints))
        raise InputError(f"No setting on the factors' levels keeps {texts}. Narrow the ranges, or take more levels.")
    return replace(found, pool=drawn[allowed])


def spread_over(factor: Factor, slices: Ints, count: int) -> Floats:
    """The middles of these slices of the factor's range, which is cut into `count` on its scale."""
    shares = (slices + 0.5) / count
    if not factor.continuous:
        return factor.levels[(shares * len(factor.levels)).astype(int)]
    low, high = on_scale(factor.levels[[0, -1]], factor.variable.log)
    values = off_scale(low + shares * (high - low), factor.variable.log)
    return factor.snapped(values) if factor.steps is not None and len(factor.steps) == 2 else values


def distances(points: Floats, settings: Floats) -> Floats:
    """(points, settings): squared, in ranges of the settings."""
    low, span = settings.min(axis=0), np.where(np.ptp(settings, axis=0) > 0, np.ptp(settings, axis=0), 1)
    first, second = (points - low) / span, (settings - low) / span
    return (first**2).sum(axis=1)[:, None] - 2 * first @ second.T + (second**2).sum(axis=1)


def _levels(factor: Factor, curved: bool, constrained: bool, sliver: Floats | None) -> Floats:
    """More levels than the usual three were the user's choice, and are kept. `sliver` are its values in one."""
    (low, high), log = factor.levels[[0, -1]], factor.variable.log
    if factor.variable.categories or not (curved or constrained):
        return factor.levels if factor.variable.categories else factor.levels[[0, -1]]
    if not factor.continuous or (len(factor.levels) > DEFAULT_LEVELS and sliver is None):
        return factor.levels
    values = settable(np.linspace(0, 1, 3), low, high, 3, log)
    if constrained:
        low, high = (low, high) if sliver is None or not np.ptp(sliver) else (sliver.min(), sliver.max())
        values = round_values(low, high, MOST_STEPS, log)
    return np.unique(factor.snapped(values))


def _joint(places: list[int], settings: Floats, hard: bool) -> Coordinate:
    firsts = np.sort(np.unique(settings, axis=0, return_index=True)[1])
    return Coordinate(places, settings[firsts[:MOST_JOINT_SETTINGS]], hard)
