"""What the optimiser produces."""

from dataclasses import dataclass

from core.arrays import Bools, Floats
from core.tables.dataset import Variable


@dataclass(frozen=True, eq=False)
class Points:
    """Settings with what the models expect of them."""

    factors: tuple[Variable, ...]
    responses: tuple[Variable, ...]
    x: Floats
    """(points, factors)"""
    predicted: Floats
    """(points, responses), as are the ends of the 90% interval."""
    low: Floats
    high: Floats
    outside: Bools
