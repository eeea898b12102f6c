"""What cross-validation and the final fit produce. Positions index the dataset's rows."""

import math
from dataclasses import dataclass, field
from typing import Literal

from core.arrays import Floats, Ints
from core.models.model import Parameters
from core.models.surrogate import Surrogate

# How far the true power of a learning curve lay from its forecast, on tables of few rows that were really doubled.
LEAST_LUCK, LUCK_A_POWER, FEW_ROWS = 0.15, 0.75, 50


@dataclass(frozen=True)
class Score:
    r2: float
    mae: float
    rmse: float


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's line on the leaderboard."""

    model: str
    score: Score
    """From the pooled out-of-fold predictions."""
    spread: Score
    """Standard deviation over the folds."""
    train_seconds: float
    """For one fold, tuning included."""
    predict_seconds: float
    """For 1,000 rows."""
    predicted: Floats
    """(repeats, training rows): out-of-fold predictions, in the order of `Benchmark.train`."""
    fold_rmse: Floats
    margin: float
    """The conformal margin of its 90% intervals."""
    between_margin: float | None = None
    between_rmse: float | None = None
    """With whole levels left out. None where the inputs have no levels, or the model could not win anyway."""
    tied: bool = False
    """Not significantly worse than the best. True for the best itself."""
    lightly_tuned: bool = False
    """Too far behind to win, so it was spared the full search."""
    note: str = ""
    surprises: Floats | None = field(default=None, compare=False)
    """Like `predicted`: each error's size, in the units of `margin`."""


@dataclass(frozen=True)
class Absence:
    """A model that has no score, and why."""

    model: str
    kind: Literal["failed", "left out"]
    reason: str


@dataclass(frozen=True, eq=False)
class Benchmark:
    train: Ints
    test: Ints
    """Empty when the table is too small to spare a test set."""
    folds: int
    repeats: int
    entries: tuple[Entry, ...] = ()
    """Best first."""
    absent: tuple[Absence, ...] = ()
    recommended: str | None = None
    reason: str = ""
    """Why that model is recommended, in plain words."""
    corrected: Score | None = None
    """Without a test set: what to expect of the winner, corrected for its having been picked from many."""
    noise_floor: float | None = None
    """Standard deviation of replicates."""
    notes: tuple[str, ...] = ()
    """How the rows were split and checked, as sentences for the user."""
    complete: bool = False

    def entry(self, model: str) -> Entry:
        return next(entry for entry in self.entries if entry.model == model)


@dataclass(frozen=True)
class Part:
    """A tuned member of a blend, or the one model itself."""

    model: str
    weight: float
    parameters: Parameters


@dataclass(frozen=True)
class LatestRuns:
    """How the model did on the latest runs, when it was fitted to the earlier ones."""

    count: int
    score: Score
    """R² is against the variation of all runs."""
    bound: float
    """What nine of these errors in ten stay within."""
    shift: float
    """How far the runs lie above their predictions, on average."""


@dataclass(frozen=True, eq=False)
class FinalModel:
    surrogate: Surrogate
    """Refitted on all rows."""
    expected: Score
    """The score to quote for unseen runs: the test score, or else the corrected cross-validation score, unless
    the latest runs give a worse one."""
    test: Score | None
    checked: Ints
    """The rows of the parity plot: the test rows, or else all rows."""
    predicted: Floats
    """Predictions for `checked`, by a model that had not seen them."""
    test_coverage: float | None = None
    """The share of test rows inside their 90% interval."""
    restored: Score | None = None
    """`expected` with the rows that were excluded for being hard to predict put back."""
    parameters: Parameters = field(default_factory=dict)
    """For a blend, its members' weights."""
    tuning_trials: int = 0
    details: dict[str, Floats] = field(default_factory=dict)
    """What the model reports about its fit, such as a convergence curve."""
    parts: tuple[Part, ...] = ()
    latest: LatestRuns | None = field(default=None, compare=False)
    """Only where the result drifts, so that the latest runs are harder to predict than the others."""

    @property
    def used_parts(self) -> tuple[Part, ...]:
        """Without a member that is kept only for its uncertainty."""
        return tuple(part for part in self.parts if part.weight)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Ints
    rmse: Floats
    spread: Floats
    gain_from_doubling: float
    """The share by which twice the rows would lower the RMSE, extrapolated from the curve."""

    @property
    def gain_range(self) -> tuple[float, float]:
        """Holds the true gain about three times in four. Which runs come next matters much, above all among few."""
        power = -math.log2(1 - self.gain_from_doubling)
        luck = (LEAST_LUCK + LUCK_A_POWER * power) * math.sqrt(FEW_ROWS / max(self.rows[-1], FEW_ROWS))
        return max(1 - 2 ** (luck - power), 0), 1 - 2 ** (-luck - power)
