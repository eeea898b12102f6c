"""Where no run is repeated, the many small effects stand in for the error (Daniel's plot, with Lenth's margin)."""

import itertools
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.regression.model import SIGNIFICANCE, Model
from core.models.regression.products import terms_of, with_estimable
from core.models.regression.terms import Term

FEWEST_EFFECTS, MOST_RUNS = 3, 128
MOST_TRIED = 400


@dataclass(frozen=True, eq=False)
class HalfNormal:
    """Smallest first."""

    names: tuple[str, ...]
    terms: tuple[Term, ...]
    sizes: Floats
    """Scaled to one standard error. In a two-level design, each is the change from the low level to the high."""
    quantiles: Floats
    scatter: float
    """Lenth's pseudo standard error."""
    margin: float
    """A larger effect is clear."""


def half_normal(model: Model) -> HalfNormal | None:
    """For a model that leaves no run for the error, or a two-level design without repeats. Otherwise None."""
    from scipy.special import ndtri, stdtrit

    layout, runs = model.layout, len(model.y)
    if layout.plots or runs > MOST_RUNS or any(factor.mixture for factor in layout.settings):
        return None
    if model.freedom and layout.balanced is not None and all(len(set(f.values)) == 2 for f in layout.settings):
        positions = [factor.position for factor in layout.settings]
        products = (some for size in range(2, len(positions) + 1) for some in itertools.combinations(positions, size))
        model = with_estimable(model, terms_of(layout, itertools.islice(products, MOST_TRIED)))
    shown = [term for term in model.terms if term.kind not in ("constant", "block")]
    columns = [(term, name) for term in shown for name in term.names]
    if model.freedom or len(columns) < FEWEST_EFFECTS:
        return None
    rows = model.rows_of(shown)
    sizes = 2 * np.abs(rows @ model.coefficients) / np.sqrt(runs * model.leverage(rows))
    rounding = 1e-9 * sizes.max()
    small = sizes[sizes <= 2.5 * 1.5 * np.median(sizes) + rounding]
    scatter, order = max(1.5 * float(np.median(small)), rounding), np.argsort(sizes, kind="stable")
    return HalfNormal(
        names=tuple(columns[index][1] for index in order),
        terms=tuple(columns[index][0] for index in order),
        sizes=sizes[order],
        quantiles=ndtri(0.5 + (np.arange(len(sizes)) + 0.5) / (2 * len(sizes))),
        scatter=scatter,
        margin=scatter * float(stdtrit(len(sizes) / 3, 1 - SIGNIFICANCE / 2)),
    )
