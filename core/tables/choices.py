"""What the user decided about a table's columns and rows."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Bools
from core.tables.table import Kind

Role = Literal["input", "target", "group", "block", "ignored"]
"""A block is a day, lot or operator that shifts the results of its runs, and is no setting."""


@dataclass(frozen=True)
class Exclusion:
    rows: tuple[int, ...]
    reason: str
    hard: bool = False
    """The rows were excluded for being hard to predict."""


@dataclass(frozen=True)
class DerivedColumn:
    header: str
    formula: str
    """As the user typed it, in the names of other columns."""


@dataclass(frozen=True)
class Choices:
    """Columns are named by their headers. `roles` and `kinds` hold every column, derived ones last."""

    roles: dict[str, Role] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """Units that replace those in the headers."""
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Physical limits that replace the guessed ones."""
    exclusions: tuple[Exclusion, ...] = ()
    derived: tuple[DerivedColumn, ...] = ()
    blocks: bool | None = None
    """Whether the rows are a log in time order. None leaves that to be worked out."""
    settled: tuple[str, ...] = ()
    """The columns whose role the user gave. The other roles are guessed again when something changes."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why a column has the role that was guessed."""
    doubts: tuple[str, ...] = ()
    """The columns whose role the data cannot tell, and the user should look at."""
    logs: dict[str, bool] = field(default_factory=dict)
    """Whether an input has a logarithmic scale, where the user or a plan says so. Otherwise its values tell."""
    curves: dict[str, bool] = field(default_factory=dict, compare=False)
    """For each of the table's curves, whether it is to be predicted."""
    true_values: dict[str, tuple[float, ...]] = field(default_factory=dict, metadata={"rare": True})
    """Values that look mistyped, but that the user has confirmed. They hold in whatever row they are."""

    def having(self, role: Role) -> tuple[str, ...]:
        return tuple(header for header, its_role in self.roles.items() if its_role == role)

    @property
    def targets(self) -> tuple[str, ...]:
        return self.having("target")

    @property
    def curve_targets(self) -> tuple[str, ...]:
        """They are not among the `targets`, which are numbers."""
        return tuple(header for header, wanted in self.curves.items() if wanted)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.having("input")

    def excluded(self, row_count: int, only_hard: bool = False) -> Bools:
        mask = np.zeros(row_count, bool)
        for exclusion in self.exclusions:
            mask[list(exclusion.rows)] = exclusion.hard or not only_hard
        return mask
