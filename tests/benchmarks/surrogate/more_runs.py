"""What twice the runs are forecast to gain, beside what they do gain."""

from dataclasses import replace

import numpy as np

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.learning import learning_curve
from core.benchmark.settings import BenchmarkSettings
from core.models.fitting import Recipe, fit
from core.workers.tasks import Runner
from tests.benchmarks.surrogate import small_tables
from tests.support import make_dataset

SETTINGS = BenchmarkSettings(("Gaussian process",), repeats=1, test_share=0)


def doubled(dataset, x, y):
    """The learning curve, and the share by which as many runs again, from `x` and `y`, lower the error on the rest."""
    benchmark = cross_validate(dataset, SETTINGS, Runner())
    final = finalise(dataset, SETTINGS, benchmark, benchmark.recommended, Runner())
    rows = len(dataset.y)
    more = replace(make_dataset(np.vstack([dataset.x, x[:rows]]), np.r_[dataset.y, y[:rows]]), inputs=dataset.inputs)
    later = fit(more, np.arange(2 * rows), Recipe(benchmark.recommended, SETTINGS.preprocessing)).predictor
    before, after = (np.linalg.norm(model(x[rows:]) - y[rows:]) for model in (final.surrogate.predict, later))
    return learning_curve(dataset, SETTINGS, benchmark, final, Runner()), 1 - after / before


def more_runs(_):
    large = {name: (40,) for name, counts in small_tables.FOR_CHECKING.items() if any(counts)}
    cases = [*small_tables.real(large), *small_tables.textbook_responses()]
    results = [doubled(*split) for _, splits in cases for split in splits]
    low, high, true = np.transpose([(*curve.gain_range, gain) for curve, gain in results])
    print(
        f"Of {len(true)} true gains, {np.mean(true < low):.0%} are below the range and {np.mean(true > high):.0%} above"
    )
    print(f"Mean width {np.mean(high - low):.0%}")
