"""A least-squares model of named terms. Every effect, mean and test is a linear function of its coefficients.

With whole plots the squares are generalised ones, and each test has degrees of freedom of its own.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from core.arrays import Bools, Floats
from core.models.regression.layout import Layout, Points
from core.models.regression.plots import PlotError, fit_plot_error
from core.models.regression.terms import Kind, Term, column_spans, model_matrix
from core.tables.patterns import renumbered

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
    freedom: float
    """Of its standard error."""
    vif: float
    """How many times its variance is inflated by the other terms. NaN for the constant."""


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
    plots: PlotError | None
    """If there are any, `root` and `rotated` are those of the whitened runs."""
    root: Floats
    """(columns, columns): the inverse of R in the matrix's QR, so that `root @ root.T` is the inverse of X'X."""
    rotated: Floats
    """Q'(y - mean)"""
    coefficients: Floats
    residuals: Floats

    @property
    def freedom(self) -> int:
        return len(self.y) - len(self.coefficients)

    @cached_property
    def error(self) -> float:
        """The whitened residuals' sum of squares."""
        return self.beyond_rounding(np.sum(self.whitened(self.residuals) ** 2))

    @property
    def variance(self) -> float:
        """Of a run, within its block and whole plot."""
        return self.error / self.freedom if self.freedom else math.nan

    @property
    def run_variance(self) -> float:
        """Of a run in a new whole plot, over `variance`."""
        return 1 + self.plots.ratio if self.plots else 1.0

    @cached_property
    def ordinary(self) -> "Model":
        """As if there were no whole plots. Its sums of squares add up, in the result's own unit."""
        return _solved(self.layout, self.terms, self.y, self.matrix, None) or self if self.plots else self

    @cached_property
    def basis(self) -> Floats:
        """(runs, columns), orthonormal: Q of the whitened matrix."""
        return self.whitened(self.matrix) @ self.root

    @cached_property
    def spans(self) -> dict[Term, slice]:
        return dict(zip(self.terms, column_spans(self.terms), strict=True))

    @property
    def constant_columns(self) -> Bools:
        return _constant_columns(self.terms)

    def stands_for_the_constant(self, term: Term) -> bool:
        return term.kind == "constant" or _is_part(term)

    def whitened(self, columns: Floats) -> Floats:
        return self.plots.whitened(columns) if self.plots else columns

    def beyond_rounding(self, squares: float | np.floating) -> float:
        return float(squares) if squares > ROUNDING * float(self.y @ self.y) else 0.0

    def rows(self, points: Points) -> Floats:
        """(points, columns). Times the coefficients, they give means adjusted for the factors that are not named."""
        return model_matrix(self.terms, points)

    def rows_of(self, terms: Collection[Term]) -> Floats:
        """The rows that pick these terms' coefficients."""
        chosen = np.repeat([term in terms for term in self.terms], [term.width for term in self.terms])
        return (np.flatnonzero(chosen)[:, None] == np.arange(len(chosen))).astype(float)

    def leverage(self, rows: Floats) -> Floats:
        """The variance of each row's estimate, over that of one run."""
        return np.sum((rows @ self.root) ** 2, axis=1)

    def freedom_of(self, rows: Floats) -> Floats:
        """Of each row's standard error."""
        return self._freedom_along(rows @ self.root)

    def _freedom_along(self, directions: Floats) -> Floats:
        if not self.plots:
            return np.full(len(directions), float(self.freedom))
        return self.plots.freedom_of(self.whitened(self.basis @ directions.T))

    def _independent(self, rows: Floats) -> Floats:
        _, sizes, directions = np.linalg.svd(rows @ self.root, full_matrices=False)
        return directions[sizes > ALIASED * sizes[0]]

    def squares(self, rows: Floats) -> tuple[int, float]:
        """The degrees of freedom and sum of squares that the error would gain if all these contrasts were 0."""
        independent = self._independent(rows)
        return len(independent), self.beyond_rounding(np.sum((independent @ self.rotated) ** 2))

    def test(self, rows: Floats) -> tuple[float, float]:
        """F, and the chance of contrasts as large as these if they are all 0 in truth."""
        independent, freedom = self._independent(rows), float(self.freedom)
        if self.plots and len(independent):
            freedom = _joint_freedom(self._freedom_along(independent))
        squares = self.beyond_rounding(np.sum((independent @ self.rotated) ** 2))
        return f_test(len(independent), squares, freedom, self.variance * freedom)

    def p(self, rows: Floats) -> float:
        return self.test(rows)[1]

    def estimates(self, rows: Floats) -> Estimates:
        return self.around(rows @ self.coefficients, self.leverage(rows), self.freedom_of(rows))

    def around(self, values: Floats, leverage: Floats, freedom: Floats) -> Estimates:
        from scipy.special import stdtrit

        margin = stdtrit(freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(self.variance * leverage)
        return Estimates(values, values - margin, values + margin)

    @property
    def inflation(self) -> Floats:
        """Each coefficient's VIF. A blend has no constant, so there the columns are not centred."""
        centred = any(term.kind == "constant" for term in self.terms)
        lengths = np.sum((self.matrix - centred * self.matrix.mean(axis=0)) ** 2, axis=0)
        return np.sum(self.ordinary.root**2, axis=1) * np.where(lengths > 0, lengths, np.nan)

    @property
    def terms_in_order(self) -> list[Term]:
        return sorted(self.terms, key=lambda term: (get_args(Kind).index(term.kind), term.order, term.positions))

    def table(self) -> list[Coefficient]:
        leverage, freedoms, inflation = np.sum(self.root**2, axis=1), self._freedom_along(self.root), self.inflation
        variance, lines = self.variance, []
        for term in self.terms_in_order:
            for column, name in enumerate(term.names, self.spans[term].start):
                value, spread, freedom = (float(each[column]) for each in (self.coefficients, leverage, freedoms))
                p = f_test(1, self.beyond_rounding(value**2 / spread), freedom, variance * freedom)[1]
                lines.append(
                    Coefficient(
                        name=name,
                        coefficient=value,
                        standard_error=math.sqrt(variance * spread),
                        p=math.nan if _is_part(term) else p,
                        freedom=freedom,
                        vif=float(inflation[column]),
                    )
                )
        return lines


def _joint_freedom(each: Floats) -> float:
    """Fai and Cornelius's, for independent contrasts that are tested together."""
    if each.min() <= 2:
        return float(each.min())
    mean = np.sum(each / (each - 2))
    return float(2 * mean / (mean - len(each)))


def _is_part(term: Term) -> bool:
    return term.kind == "main" and term.pieces[0].factor.role == "part"


def f_test(freedom: int, squares: float, error_freedom: float, error: float) -> tuple[float, float]:
    """F and p."""
    from scipy.special import fdtrc

    if not freedom or not error_freedom:
        return math.nan, math.nan
    f = squares / freedom / (error / error_freedom) if error else math.inf if squares else math.nan
    return f, float(fdtrc(freedom, error_freedom, f))


def fit_model(layout: Layout, terms: Sequence[Term], y: Floats) -> Model | None:
    """None if the runs cannot tell the terms apart, or show the whole plots' error. The terms must span a constant."""
    if sum(term.width for term in terms) > len(y):
        return None
    model = _solved(layout, terms, y, model_matrix(terms, layout.at_runs), None)
    if model is None or layout.plots is None:
        return model
    plots = fit_plot_error(renumbered(layout.plots.members), model.basis, model.residuals * bool(model.error))
    return _solved(layout, terms, y, model.matrix, plots) if plots else None


def _solved(layout: Layout, terms: Sequence[Term], y: Floats, matrix: Floats, plots: PlotError | None) -> Model | None:
    width, centred = matrix.shape[1], y - y.mean()
    both = np.column_stack([matrix, centred])
    upper = np.asarray(np.linalg.qr(plots.whitened(both) if plots else both, mode="r"))[:width]
    if not plots and (np.abs(np.diag(upper)) <= ALIASED * np.linalg.norm(upper[:, :width], axis=0)).any():
        return None
    root, rotated = np.linalg.inv(upper[:, :width]), upper[:, width]
    slopes = root @ rotated
    coefficients = slopes + y.mean() * _constant_columns(terms)
    return Model(
        layout=layout,
        terms=tuple(terms),
        y=y,
        matrix=matrix,
        plots=plots,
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
