import numpy as np
import pytest
from scipy import stats

from core.calibration.sampling import diagnose, sample


def draws_of(density, dimensions, seed=0):
    random = np.random.default_rng(seed)
    return sample(density, random.random((512, dimensions)), random)


def test_a_thin_correlated_normal_is_recovered():
    covariance = 0.05**2 * (0.99 + 0.01 * np.eye(4))
    draws = draws_of(lambda points: np.atleast_1d(stats.multivariate_normal([0.4] * 4, covariance).logpdf(points)), 4)

    assert draws.converged
    assert draws.points.mean(axis=0) == pytest.approx([0.4] * 4, abs=0.008)
    assert np.linalg.eigvalsh(np.cov(draws.points.T)) == pytest.approx(np.linalg.eigvalsh(covariance), rel=0.2)


def test_a_density_that_heaps_up_at_a_face_keeps_its_quantiles():
    draws = draws_of(lambda points: stats.beta(1, 9).logpdf(points[:, 0]), 2)

    shares = [0.05, 0.5, 0.95]
    assert stats.beta(1, 9).cdf(np.quantile(draws.points[:, 0], shares)) == pytest.approx(shares, abs=0.04)
    assert np.quantile(draws.points[:, 1], shares) == pytest.approx(shares, abs=0.04)


def test_two_separate_modes_get_their_weights():
    def density(points):
        near = [-(((points - centre) / 0.02) ** 2).sum(axis=1) / 2 for centre in (0.2, 0.8)]
        return np.logaddexp(np.log(0.75) + near[0], np.log(0.25) + near[1])

    assert (draws_of(density, 2).points[:, 0] < 0.5).mean() == pytest.approx(0.75, abs=0.06)


def test_the_effective_draws_of_an_autoregression_are_those_of_theory():
    random, chains = np.random.default_rng(1), np.zeros((600, 32, 1))
    chains[0] = random.normal(size=(32, 1))
    for step in range(1, len(chains)):
        chains[step] = 0.8 * chains[step - 1] + 0.6 * random.normal(size=(32, 1))

    r_hat, effective = diagnose(chains)

    assert r_hat < 1.03
    assert effective == pytest.approx(chains.size * (1 - 0.8) / (1 + 0.8), rel=0.2)


def test_chains_that_disagree_have_not_converged():
    random = np.random.default_rng(2)
    assert diagnose(random.normal(size=(200, 8, 2)) + np.arange(8)[:, None] % 2 * [0, 2])[0] > 1.2
