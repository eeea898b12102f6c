import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from core.errors import InputError
from core.experiments.next_runs import suggest_runs
from core.optimisation.request import Bound, Goal, Request
from core.optimisation.runs import measured_runs
from tests.core.optimisation.exact import FACTORS, GRID, models
from tests.support import make_dataset, quick_surrogate


def test_runs_for_the_model_fill_the_hole_in_the_data():
    x = GRID[(GRID[:, 0] < 5) | (GRID[:, 1] < 5)]
    runs = suggest_runs(*models(x, y="x0"), Request(), 4, "model")
    assert (runs.x[:, :2] > 5).all() and cdist(runs.x, x).min() > 2.5 and pdist(runs.x).min() > 2.5


def test_runs_for_the_optimum_lead_to_a_peak_that_the_first_runs_missed():
    def peak(x):
        return np.exp(-((x - [0.7, 0.35]) ** 2).sum(axis=1) / 0.08)

    x = np.random.default_rng(3).random((18, 2))
    x = x[peak(x) < 0.6]
    for _ in range(3):
        dataset = make_dataset(x, peak(x))
        model = quick_surrogate(dataset, "Gaussian process")
        runs = suggest_runs([model], measured_runs([dataset]), Request((Goal("y", "maximise"),)), 3, "optimum")
        x = np.vstack([x, runs.x])
    assert peak(x).max() > 0.99 and len(np.unique(x, axis=0)) == len(x)


def test_runs_for_a_calibration_spread_along_the_match_within_the_constraints():
    request = Request((Goal("y", "match", 9, 0.3),), (Bound("c", step=2),), ("a >= 3",))
    x = suggest_runs(*models(y="x0 + x1"), request, 6, "optimum").x
    assert np.abs(x[:, 0] + x[:, 1] - 9).max() <= 0.3 and x[:, 0].min() >= 3 and not (x[:, 2] % 2).any()
    assert pdist(x).min() > 1 and np.ptp(x[:, 0]) > 4


def test_runs_for_two_goals_gather_at_the_compromise():
    request = Request((Goal("y", "minimise"), Goal("t", "minimise")))
    first = suggest_runs(*models(y="(x0 - 2)**2 + x1", t="(x0 - 6)**2 + x1"), request, 3, "optimum").x[0]
    assert first[:2] == pytest.approx([4, 0], abs=0.6)


def test_more_runs_than_there_are_settings_is_explained():
    request = Request(bounds=tuple(Bound(factor.header, values=(0, 1)) for factor in FACTORS))
    assert len(suggest_runs(*models(y="x0"), request, 7, "model")) == 7
    for count, cause in ((8, "only 7 settings"), (0, "1 to 500"), (501, "1 to 500")):
        with pytest.raises(InputError, match=cause):
            suggest_runs(*models(y="x0"), request, count, "model")
