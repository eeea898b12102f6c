import numpy as np
import pytest
from scipy import stats

from core.models.success_fitting import _propagate, fit_failures

REGIONS = {
    "slope": lambda x: x[:, 0] + x[:, 1] > 1.45,
    "corner": lambda x: (x[:, 0] > 0.6) & (x[:, 3] < 0.4),
    "edge": lambda x: x[:, 2] < 0.15,
}


def failures_of(x, failed, categories=(0, 0, 0, 0)):
    return fit_failures(x, failed, np.arange(len(x)), np.array(categories))


def test_the_evidence_is_that_of_the_exact_integral():
    covariance, signs = np.array([[4, 3, 1], [3, 4, 2], [1, 2, 4.0]]), np.array([1, -1, 1.0])
    exact = stats.multivariate_normal(cov=np.outer(signs, signs) * (covariance + np.eye(3)), seed=0).cdf(np.zeros(3))
    assert _propagate(covariance, signs)[0] == pytest.approx(np.log(exact), abs=0.02)


@pytest.mark.parametrize("runs", [50, 3000])
@pytest.mark.parametrize("name", REGIONS)
def test_a_region_is_covered_and_most_of_the_rest_stays_open(name, runs):
    x, probes = stats.qmc.LatinHypercube(4, rng=1).random(runs), np.random.default_rng(1).random((2000, 4))
    forbidden, truth = failures_of(x, REGIONS[name](x)).region.depth(probes) > 0, REGIONS[name](probes)
    assert forbidden[truth].mean() > 0.95 and forbidden[~truth].mean() < 0.2


def test_failures_may_follow_a_category_or_a_logarithmic_input():
    x = np.random.default_rng(0).random((50, 4))
    x[:, 0], x[:, 1] = np.arange(50) % 3, 10 ** (2 + 4 * x[:, 1])
    for failed in (x[:, 0] == 1, x[:, 1] < 500):
        forbidden = failures_of(x, failed, (3, 0, 0, 0)).region.depth(x) > 0
        assert forbidden[failed].all() and forbidden[~failed].mean() < 0.2


def test_scattered_failures_hardly_ever_make_a_region():
    random = np.random.default_rng(0)
    found = [failures_of(random.random((40, 4)), random.permutation(40) < 2 + seed % 9).region for seed in range(60)]
    assert sum(region is not None for region in found) <= 3
