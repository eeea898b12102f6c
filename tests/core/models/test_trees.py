from dataclasses import replace

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble

from core.models import tree_import

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(0, 12, (400, 4)).astype(np.float32) / 10
Y = np.sin(4 * X[:, 0]) * X[:, 1] + X[:, 2] + RANDOM.normal(0, 0.1, 400)
# Levels, and the midpoints between them where thresholds lie, each with its float32 neighbours.
ASKED = RANDOM.integers(-2, 26, (3000, 4)).astype(np.float32) / 20
ASKED = np.nextafter(ASKED, ASKED + RANDOM.integers(-1, 2, ASKED.shape).astype(np.float32))

LIBRARIES = {
    "forest": (
        ensemble.RandomForestRegressor(20, random_state=0),
        lambda m: tree_import.from_sklearn(m.estimators_, 1 / 20),
    ),
    "adaboost": (
        ensemble.AdaBoostRegressor(n_estimators=15, random_state=0),
        lambda m: replace(tree_import.from_sklearn(m.estimators_), median_weights=m.estimator_weights_),
    ),
    "histogram": (ensemble.HistGradientBoostingRegressor(max_iter=20), tree_import.from_histogram_boosting),
    "lightgbm": (lightgbm.LGBMRegressor(n_estimators=20, verbose=-1), lambda m: tree_import.from_lightgbm(m.booster_)),
    "lightgbm, no split": (
        lightgbm.LGBMRegressor(n_estimators=3, min_child_samples=300, verbose=-1),
        lambda m: tree_import.from_lightgbm(m.booster_),
    ),
    "xgboost": (
        xgboost.XGBRegressor(n_estimators=20, base_score=0.5),
        lambda m: tree_import.from_xgboost(m.get_booster(), 0.5),
    ),
}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("library", LIBRARIES)
def test_stored_trees_predict_as_their_library_does(library):
    model, stored = LIBRARIES[library]
    trees, expected = stored(model.fit(X, Y)), model.predict(ASKED)
    tolerance = 2e-6 if library == "xgboost" else 1e-12
    assert trees(ASKED) == pytest.approx(expected, abs=tolerance)
    assert [trees(row[None])[0] for row in ASKED[:20]] == pytest.approx(expected[:20], abs=tolerance)
    assert trees(ASKED[:0]).shape == (0,)
