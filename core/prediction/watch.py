"""A frozen model's record on new runs, and what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.forms import in_chunks
from core.models.surrogate import Surrogate
from core.numbers import counted, difference, rounded
from core.prediction.control_chart import LATEST, LEAST_SHIFT, find_step, misses_too_often
from core.prediction.known_error import covariances, standard_errors
from core.prediction.new_runs import FrozenModel, Runs
from core.tables.dataset import Variable

State = Literal["drift", "misses", "outside", "early", "steady"]
FAR = 1.25
"""A remoteness: an eighth of an input's range past its end. Many ordinary runs lie a little outside a small table."""
MOST_CHARTED = 500
"""The latest runs. The work grows with the cube of their number."""
FEWEST_TO_JUDGE = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Watch:
    """Arrays are (runs,), in run order, and `since` and `flagged` are places in them."""

    target: Variable
    model: str
    tables: tuple[str, ...]
    table: Ints
    """Which of `tables` holds each run."""
    rows: Ints
    measured: Floats
    predicted: Floats
    low: Floats
    high: Floats
    outside: Bools
    """Well outside the model's data, or with a gap. A miss there says nothing of the process."""
    levels: Floats
    """`Signal.levels`, and NaN for a run that does not count."""
    state: State
    since: int | None = None
    flagged: int | None = None
    shift: float = 0.0
    """How far the shifted runs lie above their predictions."""
    until: int = 0
    """The place after the last shifted run."""

    @property
    def has_returned(self) -> bool:
        return self.until < len(self.rows)

    @property
    def errors(self) -> Floats:
        return self.measured - self.predicted

    @property
    def missed(self) -> Bools:
        return (self.measured < self.low) | (self.measured > self.high)

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def is_alarming(self) -> bool:
        return self.state in ("drift", "misses", "outside")

    def place(self, run: int) -> str:
        of_table = f" of {self.tables[self.table[run]]}" if len(self.tables) > 1 else ""
        return f"row {self.rows[run] + 1:,}{of_table}"

    @property
    def size(self) -> str:
        return difference(rounded(abs(self.shift), 2), self.target.unit, 2)

    @property
    def headline(self) -> str:
        name, runs = self.target.name, counted(int((~self.outside).sum()), "new run")
        if self.since is not None:
            side, start = "above" if self.shift > 0 else "below", self.place(self.since)
            if self.has_returned:
                return f"{name} drifted about {self.size} {side} the model from {start}, and has come back."
            return f"{name} has drifted: it lies about {self.size} {side} the model since {start}."
        return {
            "misses": f"The model misses {name} too often, though with no lasting shift.",
            "outside": f"The model does not hold for {name} at the new settings, which are outside its data.",
            "early": f"Too early to tell whether {name} drifts: {runs} within the model's data.",
            "steady": f"No drift in {name} over {runs}.",
        }[self.state]

    @property
    def tally(self) -> str:
        missed = f"{int(self.missed.sum()):,} of {counted(len(self.rows), 'new value')}"
        return f"Outside their 90% interval: {missed}, where one in ten is usual. {self.left_out}".strip()

    @property
    def left_out(self) -> str:
        runs, missed = counted(int(self.outside.sum()), "run"), int((self.missed & self.outside).sum())
        text = f"Not counted for drift, being well outside the model's data: {runs}, of which {missed:,} missed."
        return text if self.outside.any() else ""

    @property
    def advice(self) -> str:
        if self.since is not None:
            then = "" if self.has_returned else " Until then, do not rely on the predictions."
            return f"Find what changed near {self.place(self.since)}, such as the feed, wear or a gauge.{then}"
        return {
            "misses": "The process scatters more, or the model is off at these settings. Add the runs and fit again.",
            "outside": "That is no sign of drift. Add the runs and fit again.",
        }.get(self.state, "")

    @property
    def caution(self) -> str:
        """To stand beside whatever else the model says."""
        if self.has_returned:
            return f"The model of {self.target.name} did not hold for a while, from {self.place(self.since or 0)}."
        return f"The model of {self.target.name} does not hold on the new runs."

    @property
    def sentences(self) -> str:
        return f"{self.headline} {self.tally} {self.advice}".strip()


def watch(frozen: FrozenModel, parts: Sequence[Runs]) -> Watch | None:
    """Of new runs, one table's after another's. None if there are none."""
    if not (parts := [part for part in parts if len(part.y)]):
        return None
    model, fitted = frozen.surrogate, len(frozen.results)
    x, y = np.vstack([part.x for part in parts]), np.concatenate([part.y for part in parts])
    predicted, low, high, remoteness = in_chunks(partial(_judged, model), x, len(model.inputs)).T
    outside, missed = (remoteness > FAR) | np.isnan(x).any(axis=1), (y < low) | (y > high)
    charted, levels = np.flatnonzero(~outside)[-MOST_CHARTED:], np.full(len(y), np.nan)
    since, flagged, shift, until = None, None, 0.0, len(y)
    if len(charted):
        errors = standard_errors(model, x[charted], y[charted])
        possible = covariances(model, frozen.held_out, x[charted])
        signal = find_step(errors, possible, fitted, all(part.in_order for part in parts))
        levels[charted] = signal.levels
        if signal.since is not None:
            during, after = slice(signal.since, signal.clearest + 1), errors[signal.clearest + 1 :][-LATEST:]
            since, flagged = int(charted[signal.since]), int(charted[signal.flagged])
            left = abs(after.mean()) if len(after) >= FEWEST_TO_JUDGE else np.inf
            if left < min(LEAST_SHIFT, abs(errors[during].mean()) / 4):
                until = int(charted[signal.clearest]) + 1
            shift = float(np.median((y - predicted)[charted[during]]))
    state: State = "steady" if len(charted) >= FEWEST_TO_JUDGE else "early"
    if since is not None:
        state = "drift"
    elif misses_too_often(missed[~outside], fitted):
        state = "misses"
    elif misses_too_often(missed[outside], fitted):
        state = "outside"
    return Watch(
        target=model.target,
        model=model.model,
        tables=tuple(part.name for part in parts),
        table=np.repeat(np.arange(len(parts)), [len(part.y) for part in parts]),
        rows=np.concatenate([part.rows for part in parts]),
        measured=y,
        predicted=predicted,
        low=low,
        high=high,
        outside=outside,
        levels=levels,
        state=state,
        since=since,
        flagged=flagged,
        shift=shift,
        until=until,
    )


def _judged(model: Surrogate, x: Floats) -> Floats:
    return np.column_stack([*model.interval(x), model.domain.remoteness(x)])
