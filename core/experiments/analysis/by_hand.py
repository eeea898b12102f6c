"""Terms that the user chooses, by name or from a list."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from core.errors import InputError
from core.experiments.analysis.anova import as_if_added
from core.experiments.analysis.regression import Regression
from core.models.regression.layout import Layout
from core.models.regression.products import Product, Shape, product_of, term_of, terms_of, usual_products
from core.models.regression.selection import MOST_COLUMNS
from core.tables.cells import fold
from core.wording import quoted

Terms = tuple[tuple[str, ...], ...]
MOST_LISTED, MOST_FACTORS_FOR_TRIPLES = 300, 5
POWERS = {"²": 2, "^2": 2, "**2": 2, "³": 3, "^3": 3, "**3": 3}
TIMES = re.compile(r"(?<!\*)\*(?!\*)|[×:]")


@dataclass(frozen=True)
class Offer:
    name: str
    headers: tuple[str, ...]
    is_in: bool | None
    """None for a part of a blend, which is always in."""
    p: float
    """Of a term that is out, as if it alone were added."""


def stored_terms(layout: Layout, products: Iterable[Product]) -> Terms:
    return tuple(tuple(layout.factors[position].variable.header for position in each) for each in sorted(set(products)))


def offers(regression: Regression) -> list[Offer]:
    """The terms that are in, and those that the runs could take beside them."""
    model, layout = regression.model, regression.model.layout
    held = {product_of(term): term for term in regression.terms}
    products = [*usual_products(layout.settings, "quadratic"), ()]
    if len(layout.settings) <= MOST_FACTORS_FOR_TRIPLES:
        products += itertools.combinations([factor.position for factor in layout.settings], 3)
    others = as_if_added(model, terms_of(layout, [each for each in products if each not in held][:MOST_LISTED]))
    found = []
    for term in [*held.values(), *others]:
        source = regression.sources.get(term) or others.get(term)
        is_in = None if term.kind == "main" and term.pieces[0].factor.mixture else term not in others
        offer = Offer(
            term.label, stored_terms(layout, [product_of(term)])[0], is_in, source.p if source else float("nan")
        )
        found.append(((term.order, len(term.pieces), product_of(term)), offer))
    return [offer for _, offer in sorted(found, key=lambda pair: pair[0])]


def named_terms(layout: Layout, texts: Sequence[str]) -> Terms:
    """Each text is a term, such as `speed`, `speed^2`, `speed*fill` or `curvature`, or a shape, such as `quadratic`."""
    positions = {fold(name): f.position for f in layout.settings for name in (f.name, f.variable.header)}
    products: list[Product] = []
    for text in texts:
        if (product := _product(text, positions)) is not None and term_of(layout, product):
            products.append(product)
        elif product is not None:
            raise InputError(f"There is no term '{text}': a category or a part of a blend has no powers.")
        elif shape := next((shape for shape in get_args(Shape) if shape == fold(text)), None):
            products += usual_products(layout.settings, shape)
        elif fold(text) == "curvature" and layout.centre:
            products.append(())
        else:
            raise InputError(
                f"There is no term '{text}'. Write A, A^2 or A*B, with the factors "
                f"{quoted(factor.name for factor in layout.settings)}, or else linear, interactions or quadratic."
            )
    return checked_terms(layout, products)


def checked_terms(layout: Layout, products: Sequence[Product]) -> Terms:
    if (count := sum(term.width for term in terms_of(layout, set(products)))) > MOST_COLUMNS:
        raise InputError(f"These terms have {count:,} coefficients, and the limit is {MOST_COLUMNS}. Choose fewer.")
    return stored_terms(layout, products)


def _product(text: str, positions: dict[str, int]) -> Product | None:
    """A factor's own name may hold a * or a ², so whole names are tried first."""
    text = text.strip()
    for mark, degree in {**POWERS, "": 1}.items():
        if text.endswith(mark) and (name := fold(text.removesuffix(mark))) in positions:
            return (positions[name],) * degree
    for times in TIMES.finditer(text):
        first = _product(text[: times.start()], positions) if not TIMES.search(text[: times.start()]) else None
        first = first or ((positions[name],) if (name := fold(text[: times.start()])) in positions else None)
        if first and (rest := _product(text[times.end() :], positions)):
            return tuple(sorted(first + rest))
    return None
