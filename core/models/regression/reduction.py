"""A short equation: the terms that the analysis of variance would hold, less those that the results do not need.

Heredity is strong: a term keeps the simpler ones that it is made of, so the equation means the same in any units.
"""

import itertools
import math
from collections.abc import Collection, Iterable

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.regression.half_normal import half_normal
from core.models.regression.layout import Factor, Layout
from core.models.regression.model import Model, fit_model
from core.models.regression.products import (
    Product,
    bare_model,
    given_model,
    parents,
    product_of,
    products_of,
    terms_of,
    usual_products,
    with_estimable,
)
from core.models.regression.search import Candidates, clear_terms
from core.models.regression.selection import MOST_CELLS, as_scheffe, select_model
from core.models.regression.terms import Term, Vocabulary

STAYS = 0.1
"""A term stays if its p is below this."""
IDLE_FACTORS, IDLE_TERMS = 1, 0.5
"""Among many factors, or pairs and squares, the bar is higher, so that only so many stay by chance."""
MOST_UNSEEN, MOST_OFFERED = 120, 400
"""Columns. These bound the time, since the terms are chosen again in every fold."""
DROPPED_SINGLY = 12
"""With more idle terms than this, the weaker half of the rest go at once."""


def chosen_model(layout: Layout, y: Floats) -> Model | None:
    """None if the runs are too few even for a blend's parts."""
    try:
        start = select_model(layout, layout.settings, y, MOST_UNSEEN).model
    except InputError:
        if not (first := bare_model(layout, y)):
            return None
        start = with_estimable(first, _likeliest_first(first), spare=first.freedom // 2)
    if not start.freedom and (plot := half_normal(start)):
        clear = (product_of(term) for term, size in zip(plot.terms, plot.sizes, strict=True) if size > plot.margin)
        return given_model(layout, _with_parents(layout, clear), y)
    if not (model := _hereditary(layout, products_of(start), y)):
        return None
    model = _pruned(model)
    # Dropping terms frees runs, and with them a term that was hidden may show.
    if (found := _clear_children(model)) and (richer := _hereditary(layout, [*products_of(model), *found], y)):
        model = _pruned(richer) if richer.freedom else model
    return as_scheffe(model, Vocabulary(layout, layout.settings))


def _likeliest_first(model: Model) -> list[Term]:
    """Where the runs cannot take every factor: the factors by what each alone explains."""
    terms = terms_of(model.layout, usual_products(model.layout.settings, "linear"))
    terms = [term for term in terms if term.width < min(model.freedom, MOST_UNSEEN)]
    if not terms:
        return []
    gains = np.nan_to_num(Candidates(model, terms).gains()) / np.array([term.width for term in terms])
    return [terms[index] for index in np.argsort(-gains, kind="stable")[:MOST_UNSEEN]]


def _family(layout: Layout, product: Product) -> list[Product]:
    """The terms that come and go with it. A setting's products with single parts of a blend mean something only
    together, and with the setting itself all parts but the last complete them."""
    parts = [position for position in product if layout.factors[position].mixture]
    if len(parts) != 1 or len(product) == 1:
        return [product]
    rest = [position for position in product if position not in parts]
    return [tuple(sorted([*rest, part])) for part in layout.factors[parts[0]].mixture[:-1]]


def _with_parents(layout: Layout, products: Iterable[Product]) -> set[Product]:
    """A part's square is its products with the other parts."""
    plain = {p for p in products if not any(p.count(each) > 1 and layout.factors[each].mixture for each in p)}
    whole = plain.union(*map(parents, plain))
    return {member for product in whole for member in _family(layout, product)}


def _hereditary(layout: Layout, products: Iterable[Product], y: Floats) -> Model | None:
    wanted = sorted(_with_parents(layout, products), key=lambda product: (len(product) or 2, product))
    mains: list[Factor] = [layout.factors[product[0]] for product in wanted if len(product) == 1]
    model = bare_model(layout, y, mains)
    return model and with_estimable(model, terms_of(layout, wanted), spare=1)


def _pruned(model: Model) -> Model:
    factors = model.layout.settings
    higher = len(usual_products(factors, "quadratic")) - len(factors)
    risks = min(STAYS, IDLE_FACTORS / len(factors)), min(STAYS, IDLE_TERMS / max(higher, 1))
    while model.freedom and (idle := _idle(model, risks)):
        dropped = {term for family in idle[: max(1, (len(idle) - DROPPED_SINGLY) // 2)] for term in family}
        if not (smaller := fit_model(model.layout, [term for term in model.terms if term not in dropped], model.y)):
            break
        model = smaller
    return model


def _idle(model: Model, risks: tuple[float, float]) -> list[list[Term]]:
    """The families of terms that could go, the weakest first. The risks are for factors, and for higher terms."""
    layout = model.layout
    held = {product_of(term): term for term in model.terms if term.kind not in ("constant", "block")}
    needed = _with_parents(layout, itertools.chain.from_iterable(map(parents, held)))
    needed |= {(factor.position,) for factor in layout.settings if factor.mixture}
    # A factor that changes only with the blocks stands in for some of their shifts.
    if any(term.kind == "block" and term.width < len(term.pieces[0].factor.levels) - 1 for term in model.terms):
        needed |= {product for product in held if len(product) == 1}
    found = []
    for family in dict.fromkeys(tuple(_family(layout, product)) for product in held if product not in needed):
        terms = [held[product] for product in family if product in held]
        if terms and not (p := model.p(model.rows_of(terms))) < risks[len(family[0]) > 1]:
            # Rounded, so that of equally idle terms the same one goes on every machine.
            found.append((1 if math.isnan(p) else round(p, 9), len(family[0]), terms))
    return [terms for *_, terms in sorted(found, key=lambda each: each[:2], reverse=True)]


def _clear_children(model: Model) -> list[Product]:
    """Of the factors that are out, and of the squares and pairs that have a factor in."""
    held: Collection[Product] = set(products_of(model))
    offered = (p for p in usual_products(model.layout.settings, "quadratic") if p not in held)
    kin = (product for product in offered if len(product) == 1 or any(each in held for each in parents(product)))
    room = min(MOST_OFFERED, MOST_CELLS // len(model.y))
    terms = terms_of(model.layout, itertools.islice(kin, room))
    terms = list(itertools.compress(terms, np.cumsum([term.width for term in terms]) <= room))
    found = clear_terms(model, Candidates(model, terms)) if terms and model.freedom > 1 and model.error else []
    return [product_of(term) for term in found]
