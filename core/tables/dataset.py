"""The numbers that a model is fitted to: one target and its inputs."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.tables.blocks import Blocking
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


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every row that has the target. Excluded rows are still here, so that excluding one does not move the split."""

    inputs: tuple[Variable, ...]
    target: Variable
    x: Floats
    """(rows, inputs), NaN where a value is missing."""
    y: Floats
    rows: Ints
    """Each row's index in the table."""
    groups: Ints
    """Rows with the same number stay in one fold and on one side of the test split."""
    excluded: Bools
    """By the user, or as a failed run that has a number all the same."""
    hard: Bools
    """The excluded rows that were excluded for being hard to predict."""
    grouping: str = ""
    """Why rows are grouped, as a sentence for the user. Empty when each row stands alone."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """The target's physical limits."""
    derived: tuple[str, ...] = ()
    """Formulae in `x0`, `x1`, ... for further features, which follow the inputs wherever those are moved."""
    other_values: Ints | None = None
    """For each row of the table, a label of its other measurements. They tell a replicate from a copy."""
    times: Floats | None = None
    """When each row was run, on any scale. NaN if the rows have no such order, and None for their own order."""
    blocking: Blocking = field(default_factory=Blocking)

    @property
    def logged(self) -> tuple[int, ...]:
        """The places of the inputs that have a logarithmic scale."""
        return tuple(place for place, variable in enumerate(self.inputs) if variable.log)

    @property
    def columns(self) -> list[tuple[Variable, Floats]]:
        """Each input with its values, and then the target."""
        return [*zip(self.inputs, self.x.T, strict=True), (self.target, self.y)]
