"""The numbers that a model is fitted to: one target and its inputs."""

import math
from dataclasses import dataclass, field

from core.arrays import Bools, Floats, Ints
from core.tables.blocks import Blocking
from core.tables.variable import Variable

__all__ = ["Dataset", "Variable"]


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
