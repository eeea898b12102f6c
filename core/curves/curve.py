"""One run's curve."""

from dataclasses import dataclass

from core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """(points,) each, in the order of the test: x doubles back where the test does, as in loading and unloading."""

    x: Floats
    y: Floats


def quantity_of(name: str) -> str:
    """For a sentence that goes on with "curve". A campaign's result is called 'stress curve' already."""
    return name.removesuffix(" curve")
