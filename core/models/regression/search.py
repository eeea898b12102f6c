"""Which further terms the results clearly call for, allowing for the number that were tried."""

import copy
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.regression.model import Model, f_test
from core.models.regression.terms import Term, column_spans, model_matrix

SECOND_ORDER_RISK, ANY_ORDER_RISK = 0.05, 0.01
"""The chances that noise alone brings in a pair or square, and a term of any order."""
MOST_AT_ONCE = 6
"""Several large terms hide each other, since each is in the error that the others are tested against."""
MOST_FOUND = 100
LEFT_OVER = 1e-9
"""With no more than this share of its sum of squares left after the model, a column is aliased with the model."""


class Candidates:
    """Terms that could join a model: the sums of products of their columns, after the model and those taken so far."""

    def __init__(self, model: Model, terms: Sequence[Term]) -> None:
        self.terms = list(terms)
        columns = model.whitened(model_matrix(terms, model.layout.at_runs))
        lengths = np.linalg.norm(columns, axis=0).clip(1e-100)
        self._with_result = model.whitened(model.residuals) @ columns / lengths
        left = (columns - model.basis @ (model.basis.T @ columns)) / lengths
        self._products = left.T @ left
        self._taken = np.empty((0, len(lengths)))
        """Each column along the orthonormal directions taken so far, which spares renewing all the products."""
        self._spans = column_spans(terms)
        by_width = defaultdict(list)
        for index, term in enumerate(terms):
            by_width[term.width].append(index)
        starts = np.array([span.start for span in self._spans], int)
        self._stacks = [(np.array(some), starts[some, None] + np.arange(width)) for width, some in by_width.items()]
        self.widths = np.array([term.width for term in terms], int)
        self.error, self.freedom = model.error, model.freedom

    def gains(self) -> Floats:
        """What each term alone would take from the error. NaN if the runs cannot tell it from the model."""
        gains = np.empty(len(self.terms))
        for indices, columns in self._stacks:
            products, taken = self._products[columns[:, :, None], columns[:, None, :]], self._taken[:, columns]
            sizes, directions = np.linalg.eigh(products - np.einsum("ktc,ktd->tcd", taken, taken))
            along = np.einsum("tc,tcd->td", self._with_result[columns], directions)
            gains[indices] = np.sum(along**2 / np.where(sizes > LEFT_OVER, sizes, np.nan), axis=1)
        return np.minimum(gains, self.error)

    def first_twins(self) -> Ints:
        """For each term, the first that does just the same in these runs, which may be itself. Before any is taken."""
        first = np.arange(len(self.terms))
        single = np.flatnonzero((self.widths == 1) & ~np.isnan(self.gains()))
        if len(single):
            columns = [self._spans[index].start for index in single]
            cosines = self._products[columns][:, columns]
            lengths = np.sqrt(np.diag(cosines))
            cosines /= lengths
            first[single] = single[(np.abs(cosines, out=cosines) > (1 - 5e-7) * lengths[:, None]).argmax(axis=0)]
        return first

    def distinct(self) -> Bools:
        """The terms that are neither aliased with the model nor the twin of an earlier one."""
        return (self.first_twins() == np.arange(len(self.terms))) & ~np.isnan(self.gains())

    def after(self, index: int) -> "Candidates":
        span, taken = self._spans[index], copy.copy(self)
        products = self._products[span] - self._taken[:, span].T @ self._taken
        root = np.linalg.cholesky(products[:, span])
        along, result_along = np.linalg.solve(root, products), np.linalg.solve(root, self._with_result[span])
        taken._taken = np.vstack([self._taken, along])
        taken._with_result = self._with_result - result_along @ along
        gain = result_along @ result_along
        taken.error, taken.freedom = max(self.error - gain, 0.0), self.freedom - self.widths[index]
        return taken


def clear_terms(model: Model, candidates: Candidates) -> list[Term]:
    """Forward selection. On noise alone, the chance that it takes any term is below the two risks together."""
    allowed = candidates.distinct()
    second_order = np.array([term.order <= 2 for term in candidates.terms], bool)
    least_variance = max(_resolution(model.y) ** 2 / 12, 1e-12 * model.error)
    found: list[int] = []
    while len(found) < MOST_FOUND and candidates.error > LEFT_OVER * model.error:
        step = _next_terms(candidates, allowed & second_order, SECOND_ORDER_RISK, least_variance)
        if not (step := step or _next_terms(candidates, allowed, ANY_ORDER_RISK, least_variance)):
            break
        found += step[0]
        candidates = step[1]
    return [candidates.terms[index] for index in found]


def _next_terms(
    start: Candidates, allowed: Bools, risk: float, least_variance: float
) -> tuple[list[int], Candidates] | None:
    """The fewest of the best terms that pass an F test together, with Bonferroni's allowance for all such sets."""
    from scipy.special import fdtrc

    now, taken = start, []
    count = np.count_nonzero(allowed & ~np.isnan(start.gains()))
    for size in range(1, MOST_AT_ONCE + 1):
        gains = now.gains()
        possible = np.flatnonzero(allowed & ~np.isnan(gains) & (now.widths < now.freedom))
        if not len(possible) or not now.error:
            break
        widths, gains = now.widths[possible], gains[possible]
        left = now.freedom - widths
        f = gains / widths / np.maximum((now.error - gains) / left, least_variance)
        # Rounded, so that of equally good terms the first is taken on every machine.
        order = np.lexsort((-np.log1p(f).round(6), np.log(fdtrc(widths, left, f).clip(1e-300)).round(6)))
        taken.append(int(possible[order[0]]))
        now = now.after(taken[-1])
        error = max(now.error, least_variance * now.freedom)
        p = f_test(start.freedom - now.freedom, start.error - now.error, now.freedom, error)[1]
        if p * math.comb(count, size) < risk / (size * (size + 1)):  # These shares of the risk add up to 1.
            return taken, now
    return None


def _resolution(y: Floats) -> float:
    """The last decimal that the results were written to. Rounded results can fit a model exactly by luck."""
    for decimals in range(12):
        if np.allclose(y, y.round(decimals), rtol=1e-12, atol=0):
            return 10.0**-decimals
    return 0.0
