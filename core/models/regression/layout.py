"""The factors as the analysis sees them: their levels, and what moving one of them means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.levels import MOST_LEVELS
from core.models.regression.balance import (
    Centre,
    balanced_runs,
    distinct_settings,
    find_centre,
    is_evenly_spaced,
    is_orthogonal,
    is_set_at_levels,
    shared_values,
)
from core.tables.blocks import Block, Blocking
from core.tables.dataset import Variable
from core.tables.scales import on_scale, to_digits

CURVE_POINTS = 5
EXACT_DIGITS = 13
"""So many survive a logarithm and its inverse."""
LEAST_RUNS_A_LEVEL = 3
"""With fewer, more than three repeated values are likelier to be rounded measurements than planned levels."""

Points = dict[int, Floats]
"""Values by the factors' positions, all of one length. A factor that is absent is averaged over."""


@dataclass(frozen=True, eq=False)
class Factor:
    position: int
    variable: Variable
    role: Literal["setting", "part", "block"]
    values: Floats
    """For each run. A category's are indices, a part's are shares of 1, and on a log scale they are logarithms."""
    levels: Floats
    """The values that it was set at, but for the centre. Empty if it was not set at levels."""
    supported: Floats
    """The levels that have runs enough for a mean of their own."""
    mixture: tuple[int, ...] = ()
    """For a part, the positions of all parts of its mixture."""
    total: float = 1.0
    """For a part, its mixture's total."""

    @property
    def name(self) -> str:
        return self.variable.name

    def in_units(self, values: Floats) -> Floats:
        """From `values` and `levels` to the user's units."""
        return to_digits(np.exp(values), EXACT_DIGITS) if self.variable.log else values * self.total

    def from_units(self, settings: Floats) -> Floats:
        return np.log(settings) if self.variable.log else settings / self.total

    @property
    def coding(self) -> tuple[float, float]:
        """The value that is coded as 0, and how far from it 1 is."""
        return float(self.values.max() + self.values.min()) / 2, float(np.ptp(self.values)) / 2

    @property
    def is_category(self) -> bool:
        return bool(self.variable.categories)


@dataclass(frozen=True, eq=False)
class Layout:
    factors: tuple[Factor, ...]
    """Blocks come last."""
    centre: Centre | None
    balanced: Bools | None
    """The runs that make up a balanced design. None if there is none."""
    plots: Block | None = None

    @property
    def settings(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.role != "block"]

    @property
    def blocks(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.role == "block"]

    @property
    def at_runs(self) -> Points:
        return {factor.position: factor.values for factor in self.factors}

    def is_hard_to_change(self, factor: Factor) -> bool:
        """Whether it changes only from one whole plot to another."""
        return self.plots is not None and is_level_within(self.plots, factor.values)

    def is_centred(self, factor: Factor) -> bool:
        return self.centre is not None and factor.position in self.centre.columns

    @property
    def at_centre(self) -> Points:
        assert self.centre
        runs = self.centre.runs
        return {index: np.median(self.factors[index].values[runs], keepdims=True) for index in self.centre.columns}

    def moving(self, factor: Factor, values: Floats) -> Points:
        """A part moves along Cox's direction: the other parts keep their proportions in the runs' mean blend."""
        rest = (1 - values) / (1 - factor.values.mean()) if factor.mixture else values
        return {other: rest * self.factors[other].values.mean() for other in factor.mixture} | {factor.position: values}

    def crossing(self, first: Factor, down: Floats, second: Factor, across: Floats) -> Points:
        """Every combination of two factors' values, the second's changing fastest."""
        return self.moving(first, np.repeat(down, len(across))) | self.moving(second, np.tile(across, len(down)))

    def span(self, factor: Factor) -> tuple[float, float]:
        """How far it can move while every factor stays within its range in the runs."""
        low, high = float(factor.values.min()), float(factor.values.max())
        for other in (self.factors[index].values for index in factor.mixture if index != factor.position):
            rest = (1 - factor.values.mean()) / other.mean()
            low, high = max(low, float(1 - other.max() * rest)), min(high, float(1 - other.min() * rest))
        return low, high

    def points_of(self, factor: Factor) -> Floats:
        """Its levels, or else even steps over its span."""
        return factor.levels if len(factor.levels) else np.linspace(*self.span(factor), CURVE_POINTS)


def is_level_within(plots: Block, values: Floats | Ints) -> bool:
    one = np.zeros(len(plots.labels))
    one[plots.members] = values
    return bool((one[plots.members] == values).all())


def _are_alike(plots: Block, x: Floats) -> bool:
    """Whether the plots are of one size, and each holds every level of whatever changes within them equally often."""
    sizes = np.unique(plots.members, return_counts=True)[1]
    easy = (values for values in x.T if not is_level_within(plots, values))
    return not np.ptp(sizes) and all(is_orthogonal(np.column_stack([values, plots.members]), ()) for values in easy)


def lay_out(variables: Sequence[Variable], x: Floats, blocking: Blocking, mixtures: Sequence[Sequence[int]]) -> Layout:
    """`x` is (runs, variables). A mixture is the columns that add up to a constant."""
    blocks, plots = len(blocking.blocks), blocking.plots
    variables = [*variables, *(Variable(each.header, each.name, categories=each.labels) for each in blocking.blocks)]
    x = np.column_stack([x, *(block.members for block in blocking.blocks)])
    mixture_of = {part: tuple(parts) for parts in mixtures for part in parts}
    variables = [replace(each, log=False) if i in mixture_of else each for i, each in enumerate(variables)]
    x = on_scale(x, [variable.log for variable in variables])
    numeric = [i for i, variable in enumerate(variables) if not variable.categories and i not in mixture_of]
    centre = find_centre(x, numeric)
    balanced = None if mixtures else balanced_runs(x, numeric, centre)
    if plots and balanced is not None and not (balanced.all() and _are_alike(plots, x)):
        balanced = None
    settings = distinct_settings(x)
    factors = []
    for position, (variable, values) in enumerate(zip(variables, x.T.copy(), strict=True)):
        if parts := mixture_of.get(position):
            totals = x[:, parts].sum(axis=1)
            none = values[:0]
            factors.append(
                Factor(
                    position=position,
                    variable=variable,
                    role="part",
                    values=values / totals,
                    levels=none,
                    supported=none,
                    mixture=parts,
                    total=np.median(totals),
                )
            )
            continue
        if centre and position in centre.columns:
            others = x[~centre.runs]
            levels = supported = shared_values(others[:, position], distinct_settings(others)[:, position])
        elif variable.categories:
            levels = supported = np.unique(values)
        elif balanced is not None:
            levels = supported = np.unique(values[balanced])
        else:
            levels, supported = _levels(values, settings[:, position])
        role: Literal["setting", "block"] = "setting" if position < len(variables) - blocks else "block"
        factors.append(
            Factor(position=position, variable=variable, role=role, values=values, levels=levels, supported=supported)
        )
    return Layout(tuple(factors), centre, balanced, plots)


def _levels(values: Floats, settings: Floats) -> tuple[Floats, Floats]:
    """In an unbalanced table: the levels to show, and those that support a mean."""
    found, shared = np.unique(values), shared_values(values, settings)
    if not 2 <= len(shared) <= max(3, min(MOST_LEVELS, len(values) / LEAST_RUNS_A_LEVEL)):
        shared = shared[:0]
    if len(found) <= 3 or (is_set_at_levels(values) and is_evenly_spaced(found)):
        return found, shared
    # The ends may be planned for one run each, as the star of a composite design is.
    return (np.union1d(shared, found[[0, -1]]) if len(shared) else shared), shared
