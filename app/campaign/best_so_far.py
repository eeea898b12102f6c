"""The best so far against runs, and what more runs should bring, for the window and the report."""

import numpy as np

from app.plots.chart import Axis, Chart
from app.plots.layers import Band, Layer, Line
from core.experiments.next_runs.outlook import MORE_RUNS, Outlook
from core.experiments.next_runs.wording import measure_label


def progress_chart(outlook: Outlook) -> Chart | None:
    """None while no run keeps the limits."""
    if (ahead := outlook.ahead) is None:
        return None
    best, last = outlook.best, len(outlook.best)
    changes = np.flatnonzero(np.isfinite(best) & (best != np.r_[np.nan, best[:-1]]))
    steps = np.repeat(np.r_[changes + 1, last], 2)[1:-1]
    runs, (low, middle, high) = np.array([last, last + MORE_RUNS]), (np.array([best[-1], end]) for end in ahead)
    layers: tuple[Layer, ...] = (
        Line(steps, np.repeat(best[changes], 2), "Best so far"),
        Band(runs, low, high, colour=1),
        Line(runs, middle, f"With {MORE_RUNS} more runs", 1, dashed=True),
    )
    return Chart(Axis("Runs", counts=True), Axis(measure_label(outlook)), layers)
