"""How each factor enters the analysis: by its levels where the runs allow, and otherwise as a curve."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.levels import MOST_LEVELS, few_levels
from core.numbers import counted
from core.tables.dataset import Variable
from core.wording import quoted

CURVE_POINTS = 5
MOST_COLUMNS = 600
MOST_INFLATION = 20


@dataclass(frozen=True, eq=False)
class Term:
    """A factor's columns in a linear model."""

    variable: Variable
    levels: Floats
    level_of_run: Ints | None
    """None where the factor has no levels, and `levels` only samples its range."""
    at_runs: Floats
    """(runs, degrees of freedom)"""
    at_levels: Floats

    @property
    def is_curve(self) -> bool:
        return self.level_of_run is None or self.at_runs.shape[1] < len(self.levels) - 1


def is_set_at_levels(variable: Variable, values: Floats) -> bool:
    return bool(variable.categories) or bool(np.isin(values, few_levels(values)).all())


def is_orthogonal(variables: Sequence[Variable], x: Floats) -> bool:
    """Whether each level of a factor meets every other factor's levels in the same proportions."""
    if not all(map(is_set_at_levels, variables, x.T)):
        return False
    codes = [np.unique(column, return_inverse=True)[1] for column in x.T]
    for first, second in itertools.combinations(codes, 2):
        expected = np.outer(np.bincount(first), np.bincount(second))
        met = np.bincount(first * expected.shape[1] + second, minlength=expected.size)
        if not np.array_equal(met * len(x), expected.ravel()):
            return False
    return True


def make_term(variable: Variable, values: Floats, degree: int) -> Term:
    """Centred, so that with its columns at 0 the factor is averaged over its levels."""
    if is_set_at_levels(variable, values):
        levels, level_of_run = np.unique(values, return_inverse=True)
        whole = variable.categories or degree >= len(levels) - 1
        raw = np.eye(len(levels))[:, 1:] if whole else _polynomials(levels, levels, degree)
        at_levels = np.linalg.qr(raw - raw.mean(axis=0))[0]
        return Term(variable, levels, level_of_run, at_levels[level_of_run], at_levels)
    levels = np.linspace(values.min(), values.max(), CURVE_POINTS)
    at_runs, at_levels = (_polynomials(points, levels, degree) for points in (values, levels))
    return Term(variable, levels, None, at_runs - at_runs.mean(axis=0), at_levels - at_runs.mean(axis=0))


def _polynomials(points: Floats, levels: Floats, degree: int) -> Floats:
    return np.polynomial.legendre.legvander(2 * (points - levels[0]) / np.ptp(levels) - 1, degree)[:, 1:]


def model_matrix(blocks: Sequence[Floats], runs: int) -> Floats:
    return np.column_stack([np.ones(runs), *blocks])


def is_estimable(matrix: Floats) -> bool:
    return len(matrix) >= matrix.shape[1] == np.linalg.matrix_rank(matrix.T @ matrix, hermitian=True, rtol=1e-11)


def straightened(term: Term) -> Term:
    """The straight-line part of a numeric factor."""
    if term.level_of_run is None:
        return Term(term.variable, term.levels, None, term.at_runs[:, :1], term.at_levels[:, :1])
    return make_term(term.variable, term.levels[term.level_of_run], 1)


def entangled(terms: Sequence[Term]) -> list[bool]:
    """For each term, whether the others make some part of its effect far less certain than it would be alone."""
    columns = np.hstack([term.at_runs - term.at_runs.mean(axis=0) for term in terms])
    gram = columns.T @ columns
    inverse = np.linalg.inv(gram)
    spans = column_spans([term.at_runs for term in terms], first=0)
    return [np.linalg.eigvals(gram[span, span] @ inverse[span, span]).real.max() > MOST_INFLATION for span in spans]


def column_spans(blocks: Sequence[Floats], first: int) -> list[slice]:
    edges = np.cumsum([first, *(block.shape[1] for block in blocks)])
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def choose_terms(variables: Sequence[Variable], x: Floats) -> list[Term]:
    """The richest terms that the runs can tell apart."""
    columns = sum(
        min(len(np.unique(c)), MOST_COLUMNS if v.categories else 3) for v, c in zip(variables, x.T, strict=True)
    )
    if columns > MOST_COLUMNS:
        raise InputError(f"The factors have more than {MOST_COLUMNS} levels between them. Choose fewer as inputs.")
    # A straight line would miss a peak altogether, so curves bend as soon as some runs are left for the error.
    curve_degree = 3 if len(x) >= 12 * len(variables) else 2 if len(x) >= 3 * len(variables) + 4 else 1
    for degree in (MOST_LEVELS, 3, 2, 1):
        terms = [
            make_term(variable, values, degree if is_set_at_levels(variable, values) else min(degree, curve_degree))
            for variable, values in zip(variables, x.T, strict=True)
        ]
        if is_estimable(matrix := model_matrix([term.at_runs for term in terms], len(x))):
            # Where factors nearly follow each other, a mean for every level mostly shows noise.
            return [straightened(t) if close else t for t, close in zip(terms, entangled(terms), strict=True)]
    if len(x) < matrix.shape[1]:
        raise InputError(
            f"There are results for {counted(len(x), 'run')}, and these factors need at least {matrix.shape[1]}. "
            "Fill in more runs, or leave a factor out."
        )
    owners = [term.variable.header for term in terms for _ in term.at_runs.T]
    dependence = np.abs(np.linalg.svd(matrix, full_matrices=False)[2][-1, 1:])
    tied = dict.fromkeys(owner for owner, share in zip(owners, dependence, strict=True) if share > 1e-4)
    raise InputError(
        f"{quoted(tied)} change together in these runs, so their effects cannot be told apart. "
        "Leave one of them out, or add runs."
    )
