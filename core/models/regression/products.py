"""Terms as plain products of factors, which is how an equation has them, and how a user names them."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from core.arrays import Floats
from core.models.regression.layout import Factor, Layout
from core.models.regression.model import Model, fit_model
from core.models.regression.selection import as_scheffe, extended, with_blocks
from core.models.regression.terms import Kind, Term, Vocabulary, line, power

Product = tuple[int, ...]
"""The factors' positions in rising order, so a square has one twice. With none, it is the curvature of centre runs."""
Shape = Literal["linear", "interactions", "quadratic"]


def product_of(term: Term) -> Product:
    if term.kind == "curvature":
        return ()
    return tuple(sorted(piece.factor.position for piece in term.pieces for _ in range(piece.degree)))


def products_of(model: Model) -> list[Product]:
    """Without the constant and the blocks."""
    return [product_of(term) for term in model.terms_in_order if term.kind not in ("constant", "block")]


def term_of(layout: Layout, product: Product) -> Term | None:
    """None for the curvature of runs that have no centre, or a power of a category."""
    if not product:
        return next(iter(Vocabulary(layout, layout.settings).curvature()), None)
    degrees = {layout.factors[position]: degree for position, degree in Counter(product).items()}
    if any(degree > 1 and (factor.is_category or factor.mixture) for factor, degree in degrees.items()):
        return None
    pieces = tuple(line(factor) if degree == 1 else power(factor, degree) for factor, degree in degrees.items())
    mixtures = {factor.mixture for factor in degrees}
    kind: Kind = "blending" if len(mixtures) == 1 and any(mixtures) else "interaction"
    return Term(kind if len(pieces) > 1 else "main" if len(product) == 1 else "shape", pieces)


def terms_of(layout: Layout, products: Iterable[Product]) -> list[Term]:
    return [term for product in products if (term := term_of(layout, product))]


def parents(product: Product) -> set[Product]:
    """What heredity keeps beside it."""
    return {some for size in range(1, len(product)) for some in itertools.combinations(product, size)}


def usual_products(factors: Sequence[Factor], shape: Shape) -> list[Product]:
    positions = sorted(factor.position for factor in factors)
    bendable = sorted(f.position for f in factors if not (f.is_category or f.mixture) and len(set(f.values)) > 2)
    products: list[Product] = [(position,) for position in positions]
    products += [(position, position) for position in bendable] * (shape == "quadratic")
    return products + list(itertools.combinations(positions, 2)) * (shape != "linear")


def bare_model(layout: Layout, y: Floats, factors: Sequence[Factor] = ()) -> Model | None:
    """The constant or a blend's parts, these factors as straight lines, and the blocks."""
    always = [factor for factor in layout.settings if factor.mixture or factor in factors]
    model = fit_model(layout, Vocabulary(layout, always).mains(), y)
    return model and with_blocks(model)[0]


def with_estimable(model: Model, terms: Sequence[Term], spare: int = 0) -> Model:
    """With each term in turn that the runs can tell from those before it, leaving the error `spare` runs."""
    if (richer := extended(model, terms)) and richer.freedom >= min(spare, model.freedom):
        return richer
    if len(terms) == 1 or model.freedom <= spare:
        return model
    half = len(terms) // 2
    return with_estimable(with_estimable(model, terms[:half], spare), terms[half:], spare)


def given_model(layout: Layout, products: Iterable[Product], y: Floats) -> Model | None:
    """With those of the products that the runs can estimate, the simplest first."""
    products = sorted(
        set(products), key=lambda product: (len(product) or 2, -product.count(max(product, default=0)), product)
    )
    mains = [layout.factors[product[0]] for product in products if len(product) == 1]
    model = bare_model(layout, y, mains) or bare_model(layout, y)
    return model and as_scheffe(with_estimable(model, terms_of(layout, products)), Vocabulary(layout, layout.settings))
