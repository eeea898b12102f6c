"""What a refit keeps of the model before it: that model's record on the runs that came after it."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools
from core.benchmark.extremes import nine_in_ten
from core.benchmark.margins import widened
from core.benchmark.results import Benchmark, FinalModel, LatestRuns, Score
from core.benchmark.verdict import Verdict
from core.numbers import counted
from core.prediction.control_chart import HORIZON
from core.prediction.new_runs import FrozenModel
from core.prediction.watch import Watch
from core.tables.dataset import Dataset

SWAMPED = 0.2
"""Once the runs before a shift are a smaller share of the table than this, the model is one of the shifted process."""


@dataclass(frozen=True, eq=False, kw_only=True)
class EarlierModel:
    frozen: FrozenModel
    expected: Score
    """The score that was quoted for it."""
    watch: Watch
    """Of the rows that the table has gained since."""
    straddled: bool = False
    """The refit has runs from both sides of a shift, and no new input that could explain it."""

    @property
    def is_still_needed(self) -> bool:
        """Refits after every few runs would each absorb a little of a drift, and none would ever show it."""
        if self.watch.state in ("early", "steady"):
            return len(self.watch.rows) < min(HORIZON, len(self.frozen.results))
        return self.straddled

    @property
    def caution(self) -> str:
        watch = self.watch
        if not watch.is_alarming:
            return ""
        missed = f"{int(watch.missed.sum()):,} of {counted(len(watch.rows), 'new value')}"
        record = f"The model before this refit had {missed} outside its 90% intervals."
        if self.straddled:
            return f"{watch.headline} {record} This one mixes both states."
        return f"{record} {watch.headline}" if watch.state == "drift" else record

    def amended(self, verdict: Verdict, final: FinalModel) -> Verdict:
        if not (self.straddled and final.latest and self.watch.since is not None):
            return replace(verdict, cautions=(self.caution, *verdict.cautions)) if self.caution else verdict
        start = self.watch.place(self.watch.since)
        rows = f"from {start} that drifted" if self.watch.has_returned else f"before {start}"
        return replace(
            verdict,
            evidence=f"Scored on the {counted(final.latest.count, 'run')} since the drift began. The shift itself "
            "earns no R², and the score is never above that of the model before.",
            # The first caution would tell of the same drift.
            cautions=(self.caution, *verdict.cautions[1:]),
            advice=(f"Record what changed as an input, or exclude the runs {rows}.",),
        )


def since_shift(watch: Watch, dataset: Dataset) -> Bools:
    """For each row of the dataset."""
    return np.isin(dataset.rows, watch.rows[watch.since : watch.until] if watch.since is not None else [])


def straddles(frozen: FrozenModel, watch: Watch, dataset: Dataset) -> bool:
    has_new_input = {each.header for each in dataset.inputs} - {each.header for each in frozen.surrogate.inputs}
    return not has_new_input and 0 < since_shift(watch, dataset)[~dataset.excluded].mean() < 1 - SWAMPED


def across_shift(final: FinalModel, earlier: EarlierModel | None, benchmark: Benchmark, dataset: Dataset) -> FinalModel:
    """With the score and intervals that hold for the next runs.

    A shift adds variation, which raises R² even where the errors stay the same. And if a setting moved at about the
    same time, the model credits it with the shift, which no split of these rows can expose.
    """
    if not (earlier and earlier.straddled):
        return final
    watch, kept = earlier.watch, ~dataset.excluded
    shifted, later = since_shift(watch, dataset), np.isin(dataset.rows, watch.rows[watch.since :])
    held_out = dataset.y[benchmark.train] - benchmark.entry(final.surrogate.model).predicted
    errors = held_out[:, later[benchmark.train]].ravel()
    if final.test:
        tested = (dataset.y[final.checked] - final.predicted)[later[final.checked]]
        errors = np.append(errors, np.tile(tested, len(held_out)))
    rmse = max(float(np.sqrt(np.mean(errors**2))), final.expected.rmse, earlier.expected.rmse)
    mae = max(float(abs(errors).mean()), final.expected.mae, earlier.expected.mae)
    variance = min(float(values[kept].var()) for values in (dataset.y, dataset.y - watch.shift * shifted))
    score = Score(min(1 - rmse**2 / variance, final.expected.r2, earlier.expected.r2), mae, rmse)
    # The intervals have been widened already if the latest runs were found to be harder.
    allowed = max(nine_in_ten(held_out), final.latest.bound if final.latest else 0)
    bound = max(nine_in_ten(errors), allowed)
    intervals = widened(final.surrogate.intervals, bound / (allowed or np.inf))
    return replace(
        final,
        surrogate=replace(final.surrogate, intervals=intervals),
        expected=score,
        latest=LatestRuns(int((later & kept).sum()), score, bound, float(errors.mean())),
    )
