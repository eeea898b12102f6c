import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from core.models import joint_normal
from core.models.posterior import fit_posterior

RANDOM = np.random.default_rng(0)
X = RANDOM.random((70, 3))
Y = 100 + 20 * (np.sin(5 * X[:, 0]) + X[:, 1]) + RANDOM.normal(0, 1, 70)
ASKED = X[60:]


@pytest.fixture(scope="module")
def posterior():
    return fit_posterior(X[:50], Y[:50])


def reference(posterior, rows):
    kernel = ConstantKernel(posterior.signal * (1 - posterior.additive)) * Matern(posterior.lengths, nu=2.5)
    for alone in np.eye(3, dtype=bool):
        curve = Matern(np.where(alone, posterior.lengths, 1e12), nu=2.5)
        kernel += ConstantKernel(posterior.signal * posterior.additive / 3) * curve
    model = GaussianProcessRegressor(kernel, alpha=posterior.noise, optimizer=None)
    mean, covariance = model.fit(X[:rows], Y[:rows] - posterior.level).predict(ASKED, return_cov=True)
    return mean + posterior.level, covariance


def test_it_finds_the_noise_and_the_idle_input(posterior):
    assert 0.5 < posterior.noise < 2
    assert posterior.lengths[2] > 5 * posterior.lengths[0]


def test_it_tells_a_sum_of_curves_from_an_interaction(posterior):
    assert posterior.additive > 0.9 > 0.3 > fit_posterior(X, np.sin(6 * X[:, 0] * X[:, 1])).additive


def test_the_evidence_is_in_the_unit_of_the_results(posterior):
    assert fit_posterior(X[:50], Y[:50] / 10).log_evidence == pytest.approx(posterior.log_evidence + 49 * np.log(10))


@pytest.mark.parametrize("rows", [50, 51, 60])
def test_it_matches_scikit_learn_before_and_after_further_runs(posterior, rows):
    later, (mean, covariance) = posterior.conditioned(X[50:rows], Y[50:rows]), reference(posterior, rows)
    assert np.array(later.predict(ASKED)) == pytest.approx(np.array([mean, covariance.diagonal()]), rel=1e-4)
    assert later.covariance(ASKED) == pytest.approx(covariance, abs=1e-4)
    assert later.covariance(ASKED[:2], ASKED) == pytest.approx(covariance[:2], abs=1e-4)


def test_runs_still_going_keep_the_mean_and_shrink_the_variance(posterior):
    (mean, variance), going = posterior.predict(ASKED), posterior.conditioned(ASKED)
    assert going.predict(ASKED)[0] == pytest.approx(mean)
    assert (going.predict(ASKED)[1] < variance).all()
    assert posterior.conditioned(ASKED[[0, 0]], exact=True).predict(ASKED[:1])[1] < 1e-4 * variance[0]


def test_the_gradients_match_finite_differences(posterior):
    mean, variance, *slopes = posterior.gradients(ASKED)
    assert np.array([mean, variance]) == pytest.approx(np.array(posterior.predict(ASKED)))
    for row, point in enumerate(ASKED):
        numeric = approx_fprime(point, lambda at: np.ravel(posterior.predict(at[None])), 1e-6)
        assert np.array(slopes)[:, row] == pytest.approx(numeric, abs=2e-3)


@pytest.mark.parametrize("noisy", [False, True])
def test_samples_have_the_posteriors_moments(posterior, noisy):
    draws = posterior.samples(ASKED, 40000, np.random.default_rng(1), noisy)
    expected = posterior.covariance(ASKED) + noisy * posterior.noise * np.eye(len(ASKED))
    assert draws.mean(axis=0) == pytest.approx(posterior.predict(ASKED)[0], abs=0.05)
    assert np.cov(draws.T) == pytest.approx(expected, abs=0.03 * expected.max())


def test_samples_at_more_points_than_anchors_keep_their_variance(posterior, monkeypatch):
    monkeypatch.setattr(joint_normal, "MOST_ANCHORS", 4)
    draws = posterior.samples(ASKED, 20000, np.random.default_rng(1))
    assert draws.var(axis=0) == pytest.approx(posterior.predict(ASKED)[1], rel=0.05)


@pytest.mark.parametrize("rows", [1, 2, 8])
def test_runs_that_all_gave_the_same_leave_it_unsure_elsewhere(rows):
    mean, variance = fit_posterior(X[:rows], np.full(rows, 3.0)).predict(ASKED)
    assert mean == pytest.approx(3)
    assert (variance > 0).all()
