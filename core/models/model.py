"""What a catalogue entry is, and what it is given and gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Form

Effort = Literal["quick", "standard", "thorough"]
Parameters = dict[str, int | float | str]


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows: scaled features, and a standardised target."""

    x: Floats
    y: Floats
    groups: Ints
    """Numbered from 0. Rows of one group are held out together."""
    seed: int = 0
    effort: Effort = "standard"

    def folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """Inner (training, validation) rows. The same for every model and every trial."""
        fold = self._shuffled_groups % min(count, self.group_count)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @cached_property
    def _shuffled_groups(self) -> Ints:
        return np.random.default_rng(self.seed).permutation(self.group_count)[self.groups]


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting of a model, tried on a sample."""

    held_out: Floats
    """For each row, a prediction made without its group. NaN for rows that were never held out."""
    finish: Callable[[], Form]
    """Fits the whole sample. Called for the winning trial only."""
    parameters: Parameters = field(default_factory=dict)
    """What the trial settled by itself, such as the number of boosting rounds."""
    details: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Range:
    """The span of one hyperparameter. Whole numbers if `default` is one."""

    low: float
    high: float
    default: float
    log: bool = False


@dataclass(frozen=True)
class Model:
    """A catalogue entry. `attempt` imports its library itself, so the window can list models without it."""

    name: str
    family: str
    suits: str
    attempt: Callable[[Sample, Parameters], Trial]
    cost: Callable[[int, int], float]
    """Rough seconds for one trial and its finish, given rows and features."""
    space: dict[str, Range] = field(default_factory=dict)
    """Searched inside each fold. What `attempt` tunes by itself, along a path or in closed form, is not here."""
    ticked_from: Effort | None = "quick"
    """The lowest effort at which the model is ticked by default."""
    smooth: bool = True
    """False for models that predict in steps, and so do badly between the levels of a design."""
    aliases: tuple[str, ...] = ()
