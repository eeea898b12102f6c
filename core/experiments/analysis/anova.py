"""Analysis of variance by least squares, for balanced and unbalanced runs alike."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.experiments.analysis.terms import MOST_COLUMNS, Term, column_spans, is_estimable, model_matrix, straightened

MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Source:
    """A line of the ANOVA table."""

    name: str
    freedom: int
    sum_of_squares: float
    contribution: float
    """Per cent of the total sum of squares."""
    f: float = math.nan
    p: float = math.nan

    @property
    def mean_square(self) -> float:
        return self.sum_of_squares / self.freedom if self.freedom else math.nan


@dataclass(frozen=True, eq=False)
class Fit:
    constant: float
    coefficients: list[Floats]
    """For each block of columns."""
    sums_of_squares: list[float]
    """What the error would gain without each block, all others staying in."""
    error: float
    error_freedom: int


def least_squares(blocks: Sequence[Floats], y: Floats) -> Fit:
    matrix = model_matrix(blocks, len(y))
    inverse = np.linalg.inv(matrix.T @ matrix)
    centred = y - y.mean()
    solution = inverse @ (centred @ matrix)
    # One round of refinement wins back the digits that the normal equations lose.
    solution += inverse @ ((centred - matrix @ solution) @ matrix)
    rounding = 1e-22 * float(y @ y)
    spans = column_spans(blocks, first=1)
    sums = [solution[span] @ np.linalg.solve(inverse[span, span], solution[span]) for span in spans]
    *sums, error = (float(s) if s > rounding else 0.0 for s in (*sums, np.sum((centred - matrix @ solution) ** 2)))
    return Fit(solution[0] + y.mean(), [solution[span] for span in spans], sums, error, len(y) - matrix.shape[1])


def products(first: Floats, second: Floats) -> Floats:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def crossable(terms: Sequence[Term], pairs: Sequence[tuple[int, int]]) -> list[Term] | None:
    """The terms whose products give these pairs' interactions: whole if the runs allow, or else straight lines."""
    runs = len(terms[0].at_runs)
    for parts in (list(terms), [straightened(term) for term in terms]):
        columns = sum(parts[a].at_runs.shape[1] * parts[b].at_runs.shape[1] for a, b in pairs)
        if columns >= min(runs, MOST_COLUMNS) or columns * runs > MOST_CELLS:
            continue
        crossed = [products(parts[a].at_runs, parts[b].at_runs) for a, b in pairs]
        if is_estimable(model_matrix([*(term.at_runs for term in terms), *crossed], runs)):
            return parts
    return None


@dataclass(frozen=True)
class Anova:
    factors: tuple[Source, ...]
    pairs: dict[tuple[int, int], Source]
    """Interactions by the factors' positions, largest first. Empty where the runs cannot tell them all apart."""
    interactions: Source | None
    """All pairs together, where they are independent of the factors' own effects and so leave the error."""
    error: Source
    total: Source

    @property
    def lines(self) -> tuple[Source, ...]:
        return (*self.factors, *filter(None, [self.interactions]), self.error, self.total)


def analyse_variance(terms: Sequence[Term], y: Floats) -> Anova:
    from scipy.special import fdtrc

    total = float(np.sum((y - y.mean()) ** 2))

    def source(name: str, freedom: int, squares: float, against: Fit | None = None) -> Source:
        if against is None or not against.error_freedom:
            return Source(name, freedom, squares, 100 * squares / total)
        noise = against.error / against.error_freedom
        f = squares / freedom / noise if noise else math.inf if squares else math.nan
        return Source(name, freedom, squares, 100 * squares / total, f, float(fdtrc(freedom, against.error_freedom, f)))

    mains = [term.at_runs for term in terms]
    additive = reference = least_squares(mains, y)
    indices = list(itertools.combinations(range(len(terms)), 2))
    pairs: dict[tuple[int, int], Source] = {}
    interactions = None
    if indices and (parts := crossable(terms, indices)):
        crossed = [products(parts[a].at_runs, parts[b].at_runs) for a, b in indices]
        richer = least_squares([*mains, *crossed], y)
        pairs = {
            (a, b): source(f"{terms[a].variable.name} × {terms[b].variable.name}", block.shape[1], squares, richer)
            for (a, b), block, squares in zip(indices, crossed, richer.sums_of_squares[len(terms) :], strict=True)
        }
        independent = np.abs(np.hstack(mains).T @ np.hstack(crossed)).max() < 1e-7
        if independent and richer.error_freedom >= len(terms):
            reference = richer
            freedom = additive.error_freedom - richer.error_freedom
            interactions = source("Interactions of pairs", freedom, max(additive.error - richer.error, 0), richer)
    factors = [
        source(term.variable.label, term.at_runs.shape[1], squares, reference)
        for term, squares in zip(terms, additive.sums_of_squares, strict=True)
    ]
    return Anova(
        tuple(factors),
        dict(sorted(pairs.items(), key=lambda pair: -pair[1].sum_of_squares)),
        interactions,
        source("Error", reference.error_freedom, reference.error),
        source("Total", len(y) - 1, total),
    )
