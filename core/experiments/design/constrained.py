"""Designs under constraints: which runs break one, and runs that fill what is allowed."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.experiments.design.factors import Factor
from core.optimisation.problem.constraints import Constraint, read_constraints
from core.optimisation.problem.region import Region
from core.wording import quoted

FINENESS = 1000
BATCH, MOST_BATCHES = 4096, 32
CANDIDATES, MOST_CHOSEN = 1500, 300
"""A few runs are chosen from so many candidates. More are even enough as the sequence gives them."""
SWEEPS = 3


def allowed_region(factors: Sequence[Factor], texts: Sequence[str]) -> Region:
    variables = [factor.variable for factor in factors]
    return _region(factors, [one for text in texts for one in read_constraints(text, variables)])


def _region(factors: Sequence[Factor], constraints: Sequence[Constraint]) -> Region:
    low, high = np.array([factor.levels[[0, -1]] for factor in factors]).T
    levels = {place: f.only_values for place, f in enumerate(factors) if f.only_values is not None}
    stepped = [place for place, factor in enumerate(factors) if factor.steps is not None]
    variables = [factor.variable for factor in factors]
    return Region(
        variables, low=low, high=high, levels=levels, constraints=constraints, fineness=FINENESS, stepped=stepped
    )


def with_mixture_sum(factors: Sequence[Factor], texts: Sequence[str]) -> tuple[str, ...]:
    """The constraints, and one that makes the mixture's parts add up to 1 or to 100, unless one gives their total."""
    places = [place for place, factor in enumerate(factors) if factor.part]
    if not places or any(one.places == places and is_sum(one) for one in allowed_region(factors, texts).constraints):
        return tuple(texts)
    names = [factors[place].variable.name for place in places]
    if len(places) == 1:
        raise InputError(f"A mixture needs at least two parts, but has only '{names[0]}'.")
    low, high = np.array([factors[place].levels[[0, -1]] for place in places]).T
    total, formula = 1 if high.max() <= 1 < high.sum() else 100, " + ".join(names)
    if high.max() > total or not low.sum() < total < high.sum():
        raise InputError(
            f"The parts of the mixture can add up to between {low.sum():g} and {high.sum():g}. Give them as fractions "
            f"or per cent that can vary, or give their total as a constraint: {formula} = {(low + high).sum() / 2:g}."
        )
    return (*texts, f"{formula} = {total}")


def is_sum(constraint: Constraint) -> bool:
    """Whether it says that two or more factors add up to a constant."""
    weights = np.empty(0) if constraint.weights is None else constraint.weights[constraint.places]
    return constraint.equality and len(weights) > 1 and bool(np.allclose(weights, weights[0], atol=0))


def allowed_sequence(factors: Sequence[Factor], region: Region, runs: int, seed: int) -> Floats:
    """(runs, factors): the points of a Sobol sequence that keep the constraints, once moved onto the equalities."""
    from scipy.stats import qmc

    found = np.empty((0, len(factors)))
    balanced = _region(factors, [one for one in region.constraints if one.equality])
    tied = [place for one in balanced.constraints for place in one.places if factors[place].only_values is None]
    # Points that are moved onto an inequality, or pushed to the end of a range, heap up there. They are the last
    # resort, for a sliver of a region.
    for source, batches in (balanced, MOST_BATCHES), (region, 2):
        sequence = qmc.Sobol(len(factors), rng=seed)
        for _ in range(batches):
            x = source.settings(sequence.random(BATCH))
            pushed = ((x == region.low) | (x == region.high))[:, tied if source is balanced else []]
            found = np.vstack([found, x[~region.breaches(x).any(axis=1) & ~pushed.any(axis=1)]])
            if len(found) >= runs:
                return found[:runs]
    if not len(found):
        texts = quoted(dict.fromkeys(one.text for one in region.constraints))
        raise InputError(f"No setting within the factors' ranges keeps {texts}. Change that, or widen the ranges.")
    raise InputError(f"The constraints leave too little room for {runs:,} runs. Narrow the ranges to what they allow.")


def allowed_spread(factors: Sequence[Factor], region: Region, runs: int, seed: int) -> Floats:
    """(runs, factors): those that stand for the allowed region best, by the energy distance (Mak and Joseph, 2018)."""
    from scipy.spatial.distance import cdist

    if runs > MOST_CHOSEN:
        return allowed_sequence(factors, region, runs, seed)
    candidates = allowed_sequence(factors, region, CANDIDATES, seed)
    unit = region.unit(candidates)
    # The distances along each factor spread its own values evenly, out to the ends, as a Latin hypercube does.
    distances = cdist(unit, unit) + cdist(unit, unit, "cityblock")
    remoteness, chosen = distances.mean(axis=1), np.arange(runs)
    for place in np.tile(np.arange(runs), SWEEPS):
        others = np.delete(chosen, place)
        energy = remoteness - distances[others].sum(axis=0) / runs
        energy[others] = np.inf
        chosen[place] = energy.argmin()
    return candidates[chosen]
