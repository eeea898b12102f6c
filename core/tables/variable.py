"""A column's name, unit and scale."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.wording import labelled


@dataclass(frozen=True)
class Variable:
    """A column as a model sees it. A category's values are indices into `categories`."""

    header: str
    name: str
    unit: str = ""
    categories: tuple[str, ...] = ()
    formula: str = ""
    """The user's formula, if the column is derived."""
    log: bool = False
    """Equal ratios count alike in designs, models, searches and axes. Values are in the user's unit all the same."""
    true_values: tuple[float, ...] = field(default=(), compare=False)
    """Those that look mistyped, but that the user has confirmed."""

    @property
    def label(self) -> str:
        return labelled(self.name, self.unit)

    def cells(self, values: Floats) -> list[Any]:
        """Numbers as they are, and categories by name."""
        return [self.categories[int(index)] for index in values] if self.categories else values.tolist()

    def check_logarithm(self, values: Floats) -> None:
        if (values <= 0).any():
            raise InputError(
                f"'{self.header}' goes down to {np.nanmin(values):g}, and only values above 0 have a logarithm. "
                "Keep it above 0, or off the log scale."
            )
