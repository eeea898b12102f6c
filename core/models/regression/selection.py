"""Which terms the model holds. Whatever the runs can afford goes in unseen, and the rest only where it is clear."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.regression.balance import is_evenly_spaced
from core.models.regression.layout import CURVE_POINTS, Factor, Layout, is_level_within, lay_out
from core.models.regression.model import ALIASED, SIGNIFICANCE, Model, fit_model
from core.models.regression.search import Candidates, clear_terms
from core.models.regression.terms import Key, Term, Vocabulary, line, model_matrix
from core.numbers import counted
from core.tables.blocks import Blocking
from core.tables.dataset import Variable
from core.wording import quoted

MOST_COLUMNS, MOST_CANDIDATE_COLUMNS, MOST_CELLS = 600, 1000, 20_000_000
"""These bound the time and memory."""
LEAST_ERROR_FREEDOM = 4
"""Terms go in unseen only if they leave so many: below it, t must be above 3 to count."""
LEAST_PLOT_FREEDOM = 2
"""Whole plots are few, and their error must do with less."""
MOST_COST = 2
"""Nor may they more than double the variance of a factor's effect."""
MOST_INFLATION = 20
"""Above this variance inflation, a factor is almost in step with others."""


@dataclass(frozen=True, eq=False)
class Selection:
    model: Model
    vocabulary: Vocabulary
    twins: dict[Key, list[Term]]
    """For a pair or square, those that these runs cannot tell from it."""
    hidden: list[Term]
    """The pairs that these runs cannot tell from the factors' own effects or the blocks."""
    tied_to_blocks: list[Factor]
    """The factors that change only from block to block."""
    entangled: list[Factor]
    """The factors that move almost in step with others."""


def workable_layout(
    variables: Sequence[Variable], x: Floats, blocking: Blocking, mixtures: Sequence[Sequence[int]], y: Floats
) -> Layout:
    """As `lay_out`, but where the whole plots are too few to show their scatter, it first takes in that of the
    blocks that hold them. Failing that, the plots count as blocks."""
    if not (plots := blocking.plots):
        return lay_out(variables, x, blocking, mixtures)
    crossing = tuple(block for block in blocking.blocks if not is_level_within(plots, block.members))
    for blocks in dict.fromkeys([blocking.blocks, crossing]) if plots.count <= MOST_COLUMNS else ():
        layout = lay_out(variables, x, Blocking(blocks, plots), mixtures)
        plain = replace(layout, plots=None)
        model = fit_model(plain, Vocabulary(plain, plain.settings).mains(), y)
        if not model or fit_model(layout, with_blocks(model)[0].terms, y):
            return layout
    return lay_out(variables, x, Blocking((*crossing, plots)), mixtures)


def select_model(layout: Layout, factors: Sequence[Factor], y: Floats, most_columns: int = MOST_COLUMNS) -> Selection:
    """The model of `y` in these factors and the layout's blocks. No more columns than the most go in unseen."""
    model = _main_effects(layout, Vocabulary(layout, factors).mains(), y)
    # How strong a factor is says nothing of the residuals, so putting the strong ones first biases no test.
    strength = {factor: float(f"{model.squares(_end_to_end(model, [factor]))[1]:.9g}") for factor in factors}
    words = Vocabulary(layout, sorted(factors, key=lambda factor: -strength[factor]))
    model, tied = with_blocks(model)
    entangled = _entangled(model, factors)
    # What the design was laid out to show needs no run to spare if it is balanced, and otherwise one.
    spare = int(layout.balanced is None)
    planned = [t for t in words.shapes(planned=True) if t.pieces[0].factor not in entangled]
    squares = [term for term in planned if term.order == 2]
    # An optimal design puts a few runs on each of many uneven levels, and was made for a curve through them.
    uneven = not all(is_evenly_spaced(term.pieces[0].factor.supported) for term in planned if term.order > 2)
    if spare and uneven and model.freedom - sum(term.width for term in planned) < len(y) / 2:
        planned = squares
    model = _first_affordable(model, factors, [planned, squares], spare, MOST_INFLATION)
    model = _first_affordable(model, factors, [words.curvature()], 1, MOST_INFLATION)

    room = min(MOST_CANDIDATE_COLUMNS, MOST_CELLS // len(y))
    second = _within(itertools.chain(words.curvature(), words.shapes(2), words.pairs()), model, room)
    offered = Candidates(model, second)
    first_twins, aliased = offered.first_twins(), np.isnan(offered.gains())
    groups = [[t for t in second if not _crosses_a_last_part(t)], [t for t in second if t.kind != "interaction"]]
    if layout.balanced is not None and layout.balanced.all():
        groups.insert(0, _within(words.pairs(whole=True), model, MOST_COLUMNS + 1))
    groups = [group for group in groups if sum(term.width for term in group) <= most_columns]
    model = _first_affordable(model, factors, groups, LEAST_ERROR_FREEDOM, MOST_COST)

    hidden = [term for term, lost in zip(second, aliased, strict=True) if lost and term.kind == "interaction"]
    # Where a pair of categories lacks a combination, the rest of their interaction can still be fitted.
    singles = (
        Term(t.kind, p) for t in hidden if t.width > 1 for p in itertools.product(*(q.split() for q in t.pieces))
    )
    higher = (term for term in words.pairs(whole=True) if term.order > 2)
    cubes = (term for term in words.shapes() if term.order > 2)
    further = _within(itertools.chain(second, singles, cubes, higher, words.triples()), model, room)
    model = _with_clear(model, further)
    model = _first_affordable(model, factors, [_cubes_for_turns(model, words)], LEAST_ERROR_FREEDOM, MOST_INFLATION)
    twins = {
        term.key: [second[other] for other in np.flatnonzero(first_twins == first_twins[index]) if other != index]
        for index, term in enumerate(second)
    }
    return Selection(
        model=as_scheffe(model, words),
        vocabulary=words,
        twins=twins,
        hidden=hidden,
        tied_to_blocks=tied,
        entangled=entangled,
    )


def extended(model: Model, terms: Iterable[Term]) -> Model | None:
    """With those of the terms that it lacks. None if the runs cannot tell them apart, or it would be too large."""
    if not (new := _within(terms, model, MOST_CELLS)):
        return model
    columns = sum(term.width for term in (*model.terms, *new))
    too_large = columns > MOST_COLUMNS or columns * len(model.y) > MOST_CELLS
    return None if too_large else fit_model(model.layout, [*model.terms, *new], model.y)


def _within(terms: Iterable[Term], model: Model, columns: int) -> list[Term]:
    """Those that the model lacks, until they fill so many columns."""
    held = {term.key for term in model.terms}
    chosen = []
    for term in terms:
        if columns <= 0:
            break
        if term.width <= MOST_COLUMNS and term.key not in held:
            chosen.append(term)
            columns -= term.width
    return chosen


def _crosses_a_last_part(term: Term) -> bool:
    """The parts add up to 1, so a factor's products with all but the last part complete it."""
    return term.kind == "interaction" and any(p.factor.mixture[-1:] == (p.factor.position,) for p in term.pieces)


def _main_effects(layout: Layout, terms: Sequence[Term], y: Floats) -> Model:
    columns = sum(term.width for term in terms)
    if columns + sum(len(block.levels) for block in layout.blocks) > MOST_COLUMNS:
        raise InputError(f"The factors and blocks have more than {MOST_COLUMNS} levels between them. Choose fewer.")
    if model := fit_model(layout, terms, y):
        return model
    if len(y) < columns:
        raise InputError(
            f"There are results for {counted(len(y), 'run')}, and these factors need at least {columns}. "
            "Fill in more runs, or leave a factor out."
        )
    dependence = np.linalg.svd(model_matrix(terms, layout.at_runs), full_matrices=False)[2][-1]
    raise InputError(
        f"{quoted(factor.variable.header for factor in _owners(terms, dependence))} change together in these runs, "
        "so their effects cannot be told apart. Leave one of them out, or add runs."
    )


def _owners(terms: Sequence[Term], weights: Floats) -> list[Factor]:
    """The factors whose columns have weight."""
    weighty = iter(np.abs(weights) > 1e-4)
    return list(dict.fromkeys(p.factor for term in terms for _ in term.names if next(weighty) for p in term.pieces))


def with_blocks(model: Model) -> tuple[Model, list[Factor]]:
    """Every difference between blocks that is not also a change of a factor. Also the factors for which one is."""
    tied: list[Factor] = []
    for block in model.layout.blocks:
        piece = line(block)
        centred = piece.at_runs - piece.at_runs.mean(axis=0)
        slopes = model.ordinary.root @ (model.ordinary.basis.T @ centred)
        _, sizes, directions = np.linalg.svd(centred - model.matrix @ slopes, full_matrices=False)
        lost = directions[sizes <= 10 * ALIASED * np.linalg.norm(centred)]
        if len(lost):
            owners = _owners(model.terms, np.abs(slopes @ lost.T).max(axis=1))
            tied += [factor for factor in owners if factor.role != "block" and factor not in tied]
            kept = np.linalg.svd(lost @ centred.T @ centred)[2][len(lost) :]
            piece = piece.combined(kept.T, [f"{block.name} (contrast {n + 1})" for n in range(len(kept))])
        if piece.names:
            model = fit_model(model.layout, [*model.terms, Term("block", (piece,))], model.y) or model
    return model, tied


def _end_to_end(model: Model, factors: Sequence[Factor]) -> Floats:
    """For each factor, the contrast between its last level and its first."""
    layout = model.layout
    return np.vstack([np.diff(model.rows(layout.moving(f, layout.points_of(f)[[0, -1]])), axis=0) for f in factors])


def _entangled(model: Model, factors: Sequence[Factor]) -> list[Factor]:
    inflation = np.sum(model.ordinary.root**2, axis=1) * model.matrix.var(axis=0) * len(model.y)
    inflated = _owners(model.terms, (inflation > MOST_INFLATION).astype(float))
    return [factor for factor in factors if factor in inflated and not factor.mixture]


def _first_affordable(
    model: Model, factors: Sequence[Factor], groups: Sequence[Sequence[Term]], freedom: int, cost: float
) -> Model:
    """With the first group that leaves the error so much freedom, and costs no factor more. It never looks at y."""
    if model.plots:
        groups = [some for group in groups for some in (group, [t for t in group if not _is_between_plots(model, t)])]
    for group in groups:
        terms = _within(group, model, MOST_CELLS)
        columns = sum(term.width for term in terms)
        if not terms or columns > min(MOST_COLUMNS, MOST_CELLS // len(model.y)):
            continue
        terms = list(itertools.compress(terms, Candidates(model, terms).distinct()))
        if model.freedom - sum(term.width for term in terms) < freedom or not (richer := extended(model, terms)):
            continue
        if (old := model.plots) and (new := richer.plots):
            least = min(freedom, old.freedom, LEAST_PLOT_FREEDOM)
            if new.within_freedom < freedom or new.freedom < least:
                continue
        before, after = (some.ordinary.leverage(_end_to_end(some, factors)) for some in (model, richer))
        if (after <= cost * before).all():
            return richer
    return model


def _is_between_plots(model: Model, term: Term) -> bool:
    return all(model.layout.is_hard_to_change(piece.factor) for piece in term.pieces)


def _with_clear(model: Model, terms: Sequence[Term]) -> Model:
    found = clear_terms(model, Candidates(model, terms)) if terms and model.freedom > 1 else []
    while found:
        if not (richer := fit_model(model.layout, [*model.terms, *found], model.y)):
            found.pop()
            continue
        # A term may have stood in for one that was found later.
        p = np.nan_to_num([richer.p(richer.rows_of([term])) for term in found], nan=1)
        if p.max() < SIGNIFICANCE:
            return richer
        del found[p.argmax()]
    return model


def _cubes_for_turns(model: Model, words: Vocabulary) -> list[Term]:
    """A parabola through a flat stretch and a rise invents a dip. With a cube, each side of a turn has its own say."""
    cubes = []
    for cube in (term for term in words.shapes() if term.order == 3):
        factor = cube.pieces[0].factor
        own = [term for term in model.terms if term.positions == cube.positions]
        if len(own) == 2 and len(np.unique(factor.values)) > CURVE_POINTS and len(factor.supported) <= 3:
            slope, bend = model.rows_of(own) @ model.coefficients
            if own[1].order == 2 and abs(slope) < 2 * abs(bend) and model.p(model.rows_of(own[1:])) < SIGNIFICANCE:
                cubes.append(cube)
    return cubes


def as_scheffe(model: Model, words: Vocabulary) -> Model:
    """The same fit, where a factor that acts through all parts but one is written as acting through each part."""
    terms = list(model.terms)
    for mixture in dict.fromkeys(factor.mixture for factor in words.factors if factor.mixture):
        for factor in (factor for factor in words.factors if not factor.mixture):
            crossed = [words.pair(model.layout.factors[part], factor, whole=False)[0] for part in mixture]
            own = [term for term in terms if term.kind == "main" and term.positions == (factor.position,)]
            if own and len(lacking := _within(crossed, model, MOST_CELLS)) == 1:
                terms[terms.index(own[0])] = lacking[0]
    return model if terms == list(model.terms) else fit_model(model.layout, terms, model.y) or model
