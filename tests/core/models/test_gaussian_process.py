from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from core.models import gaussian_process as process
from core.models.forms import bend, unbend
from core.models.marginal_likelihood import negative_log_likelihood
from core.models.model import Sample

RANDOM = np.random.default_rng(0)
X = RANDOM.random((400, 2))
Y = np.sin(5 * X[:, 0]) + X[:, 1] + RANDOM.normal(0, 0.05, 400)


def reference(trial, warps, x, y):
    """scikit-learn's process with the same hyperparameters, in the warped space."""
    uncertainty = trial.uncertainty
    kernel = ConstantKernel(uncertainty.signal**2) * (
        Matern(np.sqrt(5) / uncertainty.scales, nu=2.5) + WhiteKernel(uncertainty.noise)
    )
    model = GaussianProcessRegressor(kernel, alpha=0, optimizer=None)
    return model.fit(warps.features(x), warps.bent_target(y) - warps.inner.offset)


@pytest.mark.parametrize("seed", range(4))
def test_the_gradient_matches_finite_differences(seed):
    vector, y = np.random.default_rng(seed).normal(size=6), (Y[:30] - Y.min()) / np.ptp(Y)
    numeric = approx_fprime(vector, lambda at: negative_log_likelihood(at, X[:30], y)[0], 1e-7)
    assert negative_log_likelihood(vector, X[:30], y)[1] == pytest.approx(numeric, abs=1e-4)


def test_mean_doubt_and_leave_out_match_scikit_learn():
    x, y, groups = X[:60], Y[:60], np.arange(60) // 2
    sample = Sample(x, y, groups)
    trial = process.fit_process(sample)
    form = trial.finish()
    mean, deviation = reference(trial, form, x, y).predict(form.features(X[60:]), return_std=True)
    assert form(X[60:]) == pytest.approx(form.target(mean + form.inner.offset), abs=1e-6)
    assert trial.uncertainty._deviation(X[60:]) == pytest.approx(deviation, rel=1e-5)
    train, held = sample.folds(5)[0]
    left_out = reference(trial, form, x[train], y[train]).predict(form.features(x[held])) + form.inner.offset
    assert trial.held_out[held] == pytest.approx(form.target(left_out), abs=1e-6)


def test_the_sparse_process_is_as_good_as_the_exact_one(monkeypatch):
    sample = Sample(X[:300], Y[:300], np.arange(300))
    exact = process.fit_process(sample).finish()
    monkeypatch.setattr(process, "MOST_EXACT_ROWS", 100)
    monkeypatch.setitem(process.SPARSE_CENTRES, "standard", 80)
    sparse = process.fit_process(sample).finish()
    assert len(sparse.inner.centres) == 80
    assert np.std(sparse(X[300:]) - Y[300:]) < 1.1 * np.std(exact(X[300:]) - Y[300:])


def test_a_skewed_target_with_a_floor_is_warped():
    y = 3.9 + np.exp(2.5 * Y)
    form = process.fit_process(replace(Sample(X[:80], y[:80], np.arange(80)), seed=1)).finish()
    assert form.target_strength > 3
    assert form(X).min() > 3.5


@given(st.floats(0, 1), st.floats(0.001, 6), st.sampled_from([-1, 1]))
def test_unbend_undoes_bend(unit, size, sign):
    assert unbend(bend(np.array(unit), size * sign), size * sign) == pytest.approx(unit, abs=1e-9)
