"""What a catalogue entry is, and what it is given and gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Form
from core.models.intervals import CoefficientErrors, PredictiveDeviation
from core.models.predictor import Encoder
from core.models.regression.choice import RegressionChoice
from core.tables.dataset import Dataset

Effort = Literal["quick", "standard", "thorough"]
Parameters = dict[str, int | float | str]
Settings = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Source:
    """Where a sample came from."""

    dataset: Dataset
    rows: Ints
    encoder: Encoder
    choice: RegressionChoice


@dataclass(frozen=True, eq=False)
class BlockShifts:
    """On the scale that is fitted, which may be the logarithm."""

    by_row: Floats
    """For every row of the dataset. 0 in a block that none of the rows that were learnt from is in."""
    variance: float = 0.0
    """Of a new block about the average of these."""
    doubt: float = 0.0
    """Half the variance of that estimate, as Satterthwaite's rule adds it up."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows: scaled features, and a standardised target."""

    x: Floats
    y: Floats
    groups: Ints
    """Numbered from 0. Rows of one group are held out together."""
    seed: int = 0
    effort: Effort = "standard"
    source: Source | None = None

    def folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """Inner (training, validation) rows. The same for every model and every trial."""
        fold = self._shuffled_groups % min(count, self.group_count)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]

    def cheap_folds(self) -> list[tuple[Ints, Ints]]:
        """As few of five folds as tell settings apart: one when there are many rows, or the effort is quick."""
        return self.folds(5)[: 1 if self.effort == "quick" else int(np.clip(round(1500 / len(self.y)), 1, 5))]

    def error(self, held_out: Floats) -> float:
        """RMSE over the rows that were held out."""
        seen = ~np.isnan(held_out)
        return float(np.sqrt(np.mean((held_out[seen] - self.y[seen]) ** 2))) if seen.any() else np.inf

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
    uncertainty: PredictiveDeviation | None = None
    """The model's own uncertainty, if it has one."""
    coefficients: CoefficientErrors | None = None
    least_margin: float = 0.0
    """What the model's own residuals say that the margin of its intervals must be."""
    shifts: BlockShifts | None = None
    encoder: Encoder | None = None
    """A model that reads the table gives its own shifts and encoder."""


def validated(sample: Sample, fit: Callable[[Floats, Floats], Form]) -> Trial:
    """The trial of a model that has no quicker way than a fit for each inner fold."""
    held_out = np.full(len(sample.y), np.nan)
    for train, held in sample.cheap_folds():
        held_out[held] = fit(sample.x[train], sample.y[train])(sample.x[held])
    return Trial(held_out, lambda: fit(sample.x, sample.y))


def best_on_path(
    sample: Sample, folds: list[tuple[Ints, Ints]], path: Callable[[Ints, Ints], Floats]
) -> tuple[int, Floats]:
    """`path(train, held)` predicts the held rows for many settings at once. Gives its best column, and those values."""
    parts = [path(train, held) for train, held in folds]
    steps = min(part.shape[1] for part in parts)
    rows, predictions = np.concatenate([held for _, held in folds]), np.vstack([part[:, :steps] for part in parts])
    best = int(np.nanargmin(((predictions - sample.y[rows, None]) ** 2).sum(axis=0)))
    held_out = np.full(len(sample.y), np.nan)
    held_out[rows] = predictions[:, best]
    return best, held_out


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
    attempt: Callable[[Sample, Settings], Trial] | None
    """None for a blend of `members`."""
    cost: Callable[[int, int], float]
    """Rough seconds for one trial and its finish, given rows and features."""
    space: dict[str, Range] = field(default_factory=dict)
    """Searched inside each fold. What `attempt` tunes by itself, along a path or in closed form, is not here."""
    ticked_from: Effort | None = "quick"
    """The lowest effort at which the model is ticked by default."""
    smooth: bool = True
    """False for models that predict in steps, and so do badly between the levels of a design."""
    aliases: tuple[str, ...] = ()
    library: str = "numpy"
    """Imported before the clock starts."""
    light_trials: int = 1
    """Settings to try even if the model turns out to be far behind. One is enough where `attempt` tunes itself."""
    shorter_in_folds: bool = False
    """Whether `attempt` searches so long that the folds get the next lower effort, and only the final fit the full."""
    raw: bool = False
    """Whether it takes features and target in the user's units, unscaled."""
    reads_the_table: bool = False
    """Whether it works from `Sample.source`: with every row and input, and seeing to the blocks itself."""
    members: tuple[str, ...] = ()
