"""The analysis of variance of a model. Each sum of squares is what the error would gain without that effect alone."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.regression.layout import CURVE_POINTS, Factor
from core.models.regression.model import SIGNIFICANCE, Model, f_test
from core.models.regression.search import Candidates
from core.models.regression.selection import MOST_CELLS, Selection, extended
from core.models.regression.terms import Term, Vocabulary
from core.tables.patterns import row_labels

MOST_NAMED = 6
"""So many clear interactions get a line of their own."""
MOST_PAIRS, MOST_REFITTED = 300, 70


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


@dataclass(frozen=True)
class Anova:
    factors: dict[Factor, Source]
    """Whether a factor's adjusted means differ."""
    blocks: tuple[Source, ...]
    centre: Source | None
    """The curvature that centre runs show, which belongs to no one factor."""
    interactions: tuple[Source, ...]
    """Those in the model: the clear ones by name, and then the rest together."""
    plots: Source | None
    """The error between whole plots, which `error` is then without. Its test is of whether there is any."""
    error: Source
    lack_of_fit: Source | None
    pure_error: Source | None
    """The scatter between runs at the same settings, in the same block and whole plot."""
    total: Source
    pairs: dict[tuple[Factor, Factor], Source]
    """Largest first. One that is not in the model is tested as if it alone were added."""
    pairs_in_model: Collection[tuple[Factor, Factor]]
    curvature_p: float
    """Of the centre runs, the squares and the blending of parts together. NaN if the runs cannot show any."""

    @property
    def explained(self) -> tuple[Source, ...]:
        return (*self.factors.values(), *filter(None, [self.centre]), *self.interactions, *self.blocks)

    @property
    def lines(self) -> tuple[Source, ...]:
        return (*self.explained, *filter(None, [self.plots, self.error, self.lack_of_fit, self.pure_error]), self.total)

    @property
    def lack_of_fit_p(self) -> float:
        return self.lack_of_fit.p if self.lack_of_fit else math.nan

    @property
    def clear_pairs(self) -> list[tuple[Factor, Factor]]:
        """Clear even after allowing for the number of pairs."""
        sure = (pair for pair, source in self.pairs.items() if source.p * len(self.pairs) < SIGNIFICANCE)
        return [pair for pair in sure if pair in self.pairs_in_model]


def own_terms(model: Model, factor: Factor) -> list[Term]:
    return [term for term in model.terms if term.positions == (factor.position,)]


def points_for(model: Model, factor: Factor) -> Floats:
    """Where its means are given: at its levels, unless runs between them show a bend that the levels would hide."""
    points = model.layout.points_of(factor)
    if model.layout.balanced is None and any(term.order >= len(points) for term in own_terms(model, factor)):
        return np.linspace(points[0], points[-1], CURVE_POINTS)
    return points


def own_rows(model: Model, factor: Factor) -> Floats:
    return np.diff(model.rows(model.layout.moving(factor, points_for(model, factor))), axis=0)


def total_of(model: Model) -> Source:
    return Source("Total", len(model.y) - 1, float(np.sum((model.y - model.y.mean()) ** 2)), 100.0)


def _source(model: Model, name: str, freedom: int, squares: float, against: tuple[int, float] = (0, 0)) -> Source:
    share = 100 * squares / total_of(model).sum_of_squares
    return Source(name, freedom, squares, share, *f_test(freedom, squares, *against))


def tested(model: Model, name: str, rows: Floats) -> Source:
    """Whether these contrasts are all 0."""
    f, p = model.test(rows)
    return replace(_source(model, name, *model.ordinary.squares(rows)), f=f, p=p)


def errors_of(model: Model) -> tuple[Source | None, Source, Source | None, Source | None]:
    """That between whole plots, that within them, and the latter's lack of fit and pure error."""
    plots = model.plots
    error = (plots.within_freedom, model.beyond_rounding(plots.within)) if plots else (model.freedom, model.error)
    between = _source(model, "Error between whole plots", plots.freedom, plots.between, error) if plots else None
    within = _source(model, "Error within whole plots" if plots else "Error", *error)
    pure = _pure_error(model)
    if not 0 < pure[0] < error[0]:
        return between, within, None, None
    misfit = _source(model, "Lack of fit", error[0] - pure[0], model.beyond_rounding(error[1] - pure[1]), pure)
    return between, within, misfit, _source(model, "Pure error", *pure)


def analyse_variance(selection: Selection, factors: Sequence[Factor]) -> Anova:
    """`factors` are the model's, in the order for the table."""
    model = selection.model
    own = {factor: tested(model, factor.variable.label, own_rows(model, factor)) for factor in factors}
    # Scatter within the blocks is no yardstick for a factor that changes only between them.
    own |= {f: replace(own[f], f=math.nan, p=math.nan) for f in selection.tied_to_blocks}
    crossed = defaultdict(list)
    for term in model.terms:
        if term.kind in ("interaction", "blending"):
            crossed[term.positions].append(term)
    contrasts = {positions: _interaction_rows(model, positions, terms) for positions, terms in crossed.items()}
    joint = {p: tested(model, crossed[p][0].factor_names, rows) for p, rows in contrasts.items()}
    # The blending of parts is in each part's own line already.
    acting = sorted((p for p in joint if crossed[p][0].kind == "interaction"), key=lambda p: -joint[p].sum_of_squares)
    named = [p for p in acting if joint[p].p < SIGNIFICANCE][:MOST_NAMED]
    if len(acting) == len(named) + 1:
        named = acting
    interactions = [joint[positions] for positions in named]
    if rest := [contrasts[positions] for positions in acting if positions not in named]:
        name = "Other interactions" if named else "Interactions"
        interactions.append(tested(model, name, np.vstack(rest)))

    in_model = {positions: line for positions, line in joint.items() if len(positions) == 2}
    others = (t for t in itertools.islice(selection.vocabulary.pairs(), MOST_PAIRS) if t.positions not in in_model)
    pairs = in_model | {term.positions: line for term, line in as_if_added(model, others).items()}
    by_factors = {
        (model.layout.factors[a], model.layout.factors[b]): line
        for (a, b), line in sorted(pairs.items(), key=lambda pair: -pair[1].sum_of_squares)
    }
    blocks, centres = ([term for term in model.terms if term.kind == kind] for kind in ("block", "curvature"))
    plots, error, lack_of_fit, pure_error = errors_of(model)
    return Anova(
        factors=own,
        blocks=tuple(tested(model, term.label, model.rows_of([term])) for term in blocks),
        centre=tested(model, "Curvature", model.rows_of(centres)) if centres else None,
        interactions=tuple(interactions),
        plots=plots,
        error=error,
        lack_of_fit=lack_of_fit,
        pure_error=pure_error,
        total=total_of(model),
        pairs=by_factors,
        pairs_in_model={(a, b) for a, b in by_factors if (a.position, b.position) in in_model},
        curvature_p=curvature_p(model, selection.vocabulary),
    )


def _interaction_rows(model: Model, positions: tuple[int, ...], terms: Sequence[Term]) -> Floats:
    """The contrasts that are 0 if the factors do not interact.

    A Scheffé product holds some of the other factor's own effect, so there they are differences of differences.
    """
    factors = [model.layout.factors[position] for position in positions]
    if len(factors) > 2 or sum(bool(factor.mixture) for factor in factors) != 1:
        return model.rows_of(terms)
    first, second = (model.layout.points_of(factor) for factor in factors)
    rows = model.rows(model.layout.crossing(factors[0], first, factors[1], second)).reshape(len(first), len(second), -1)
    return np.diff(np.diff(rows, axis=0), axis=1).reshape(-1, rows.shape[2])


def as_if_added(model: Model, terms: Iterable[Term]) -> dict[Term, Source]:
    """A test of each term that the runs could take, as if it alone joined the model."""
    terms = [term for term in terms if term.width < model.freedom]
    room = min(2 * MOST_PAIRS, MOST_CELLS // len(model.y))
    terms = list(itertools.compress(terms, np.cumsum([term.width for term in terms]) <= room))
    if model.plots:
        richer = ((term, extended(model, [term])) for term in terms[:MOST_REFITTED])
        return {term: tested(fit, term.label, fit.rows_of([term])) for term, fit in richer if fit}
    gains = Candidates(model, terms).gains().tolist() if terms else []
    found = [(t, model.beyond_rounding(gain)) for t, gain in zip(terms, gains, strict=True) if not math.isnan(gain)]
    return {
        t: _source(model, t.label, t.width, gain, (model.freedom - t.width, model.error - gain)) for t, gain in found
    }


def _pure_error(model: Model) -> tuple[int, float]:
    plots = [model.plots.members] if model.plots else []
    setting = row_labels(np.column_stack([*(factor.values for factor in model.layout.factors), *plots]))
    centred = model.y - model.y.mean()
    means = np.bincount(setting, centred) / np.bincount(setting)
    return len(setting) - len(means), model.beyond_rounding(np.sum((centred - means[setting]) ** 2))


def curvature_p(model: Model, words: Vocabulary) -> float:
    """All bends are tested together, chosen or not, so that choosing them does not flatter the test."""
    parts = [factor for factor in words.factors if factor.mixture]
    blends = (words.pair(a, b, whole=False)[0] for a, b in itertools.combinations(parts, 2) if a.mixture == b.mixture)
    richer = extended(model, [*words.curvature(), *words.shapes(2), *blends])
    model = richer if richer and richer.freedom else model
    bends = [term for term in model.terms if term.kind in ("curvature", "shape", "blending")]
    return model.p(model.rows_of(bends)) if bends else math.nan
