import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from core.benchmark import scores
from tests.support import make_dataset

RANDOM = np.random.default_rng(0)


def test_scores_match_scikit_learn():
    y, predicted = RANDOM.normal(size=(2, 30))
    found = scores.score(y, predicted)
    expected = [
        each(y, predicted) for each in (metrics.r2_score, metrics.mean_absolute_error, metrics.root_mean_squared_error)
    ]
    assert [found.r2, found.mae, found.rmse] == pytest.approx(expected)


def test_the_corrected_t_is_the_plain_one_shrunk_for_overlap():
    differences = RANDOM.normal(0.5, 1, 15)
    shrunk = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 15 / 4)
    assert scores.corrected_p_value(differences, folds=5) == pytest.approx(2 * stats.t.sf(abs(shrunk), 14))


def test_holm_stops_at_the_first_value_that_it_keeps():
    assert list(scores.holm_rejects(np.array([0.04, 0.01, 0.03, 0.005]))) == [False, True, False, True]


def test_the_best_of_many_equal_models_is_corrected_to_their_true_error():
    y = RANDOM.normal(size=(20, 30))
    guesses = y[:, None, None] + RANDOM.normal(size=(20, 40, 1, 30))
    picked = [min(scores.score(truth, each).rmse for each in models) for truth, models in zip(y, guesses, strict=True)]
    corrected = [
        scores.selection_corrected(truth, models, np.arange(30), 0).rmse
        for truth, models in zip(y, guesses, strict=True)
    ]
    assert np.mean(picked) < 0.8
    assert np.mean(corrected) == pytest.approx(1, abs=0.06)


def test_the_noise_floor_is_the_pooled_scatter_of_replicates():
    dataset = make_dataset([[1], [1], [1], [2], [2], [3], [2]], [1, 2, 3, 10, 14, 50, 14])
    assert scores.noise_floor(dataset) == pytest.approx(np.sqrt((2 + 8) / 3))
