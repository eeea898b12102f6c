"""A least-squares model of named terms. Every effect, mean and test is a linear function of its coefficients."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from core.arrays import Bools, Floats
from core.models.regression.layout import Layout, Points
from core.models.regression.terms import Kind, Term, column_spans, model_matrix

SIGNIFICANCE = 0.05
ALIASED = 1e-6
"""A column is made of others if no more than this share of its length is left after them."""
ROUNDING = 1e-22
"""A sum of squares below this share of the results' own is the arithmetic's, and counts as 0."""


@dataclass(frozen=True)
class Coefficient:
    name: str
    coefficient: float
    standard_error: float
    p: float
    """NaN for a mixture's parts: each is the result of a pure part, and 0 is no special value for it."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """With their 95% confidence limits, which are NaN if no run is left for the error."""

    values: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Model:
    layout: Layout
    terms: tuple[Term, ...]
    y: Floats
    matrix: Floats
    """(runs, columns)"""
    root: Floats
    """(columns, columns): the inverse of R in the matrix's QR, so that `root @ root.T` is the inverse of X'X."""
    rotated: Floats
    """Q'(y - mean)"""
    coefficients: Floats
    residuals: Floats

    @property
    def freedom(self) -> int:
        return len(self.y) - len(self.coefficients)

    @property
    def error(self) -> float:
        """The residuals' sum of squares."""
        return self.beyond_rounding(np.sum(self.residuals**2))

    @property
    def variance(self) -> float:
        return self.error / self.freedom if self.freedom else math.nan

    def beyond_rounding(self, squares: float | np.floating) -> float:
        return float(squares) if squares > ROUNDING * float(self.y @ self.y) else 0.0

    def rows(self, points: Points) -> Floats:
        """(points, columns). Times the coefficients, they give means adjusted for the factors that are not named."""
        return model_matrix(self.terms, points)

    def rows_of(self, terms: Collection[Term]) -> Floats:
        """The rows that pick these terms' coefficients."""
        chosen = np.repeat([term in terms for term in self.terms], [term.width for term in self.terms])
        return np.eye(len(chosen))[chosen]

    def leverage(self, rows: Floats) -> Floats:
        """The variance of each row's estimate, over that of one run."""
        return np.sum((rows @ self.root) ** 2, axis=1)

    def squares(self, rows: Floats) -> tuple[int, float]:
        """The degrees of freedom and sum of squares that the error would gain if all these contrasts were 0."""
        _, sizes, directions = np.linalg.svd(rows @ self.root, full_matrices=False)
        independent = directions[sizes > ALIASED * sizes[0]]
        return len(independent), self.beyond_rounding(np.sum((independent @ self.rotated) ** 2))

    def p(self, rows: Floats) -> float:
        """The chance of contrasts as large as these, if they are all 0 in truth."""
        return f_test(*self.squares(rows), self.freedom, self.error)[1]

    def around(self, values: Floats, leverage: Floats) -> Estimates:
        from scipy.special import stdtrit

        margin = stdtrit(self.freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(self.variance * leverage)
        return Estimates(values, values - margin, values + margin)

    def table(self) -> list[Coefficient]:
        leverage = np.sum(self.root**2, axis=1)
        lines = []
        spans = dict(zip(self.terms, column_spans(self.terms), strict=True))
        for term in sorted(spans, key=lambda t: (get_args(Kind).index(t.kind), t.order, t.positions)):
            span = spans[term]
            for name, value, spread in zip(term.names, self.coefficients[span], leverage[span], strict=True):
                p = f_test(1, self.beyond_rounding(value**2 / spread), self.freedom, self.error)[1]
                error = math.sqrt(self.variance * spread)
                lines.append(Coefficient(name, float(value), error, math.nan if _is_part(term) else p))
        return lines


def _is_part(term: Term) -> bool:
    return term.kind == "main" and term.pieces[0].factor.role == "part"


def f_test(freedom: int, squares: float, error_freedom: int, error: float) -> tuple[float, float]:
    """F and p."""
    from scipy.special import fdtrc

    if not freedom or not error_freedom:
        return math.nan, math.nan
    f = squares / freedom / (error / error_freedom) if error else math.inf if squares else math.nan
    return f, float(fdtrc(freedom, error_freedom, f))


def fit_model(layout: Layout, terms: Sequence[Term], y: Floats) -> Model | None:
    """None if the runs cannot tell the terms apart. The terms must span a constant."""
    if (width := sum(term.width for term in terms)) > len(y):
        return None
    matrix, centred = model_matrix(terms, layout.at_runs), y - y.mean()
    upper = np.asarray(np.linalg.qr(np.column_stack([matrix, centred]), mode="r"))[:width]
    if (np.abs(np.diag(upper)) <= ALIASED * np.linalg.norm(upper[:, :width], axis=0)).any():
        return None
    root, rotated = np.linalg.inv(upper[:, :width]), upper[:, width]
    slopes = root @ rotated
    coefficients = slopes + y.mean() * _constant_columns(terms)
    return Model(
        layout=layout,
        terms=tuple(terms),
        y=y,
        matrix=matrix,
        root=root,
        rotated=rotated,
        coefficients=coefficients,
        residuals=centred - matrix @ slopes,
    )


def _constant_columns(terms: Sequence[Term]) -> Bools:
    """The columns that add up to 1: the constant, or else the parts of the first mixture."""
    mixture = next((term.pieces[0].factor.mixture for term in terms if _is_part(term)), ())
    adds = [term.kind == "constant" or (_is_part(term) and term.positions[0] in mixture) for term in terms]
    return np.repeat(adds, [term.width for term in terms])
