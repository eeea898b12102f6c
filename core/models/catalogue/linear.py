"""Models that are linear in their weights. Each penalty is tuned along its whole path."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Ints
from core.models.factorial import fit_factorial
from core.models.forms import Linear
from core.models.model import Model, Range, Sample, Settings, Trial, best_on_path, validated
from core.tables.centre_runs import centre_runs

RIDGE_PENALTIES = np.logspace(1, -9, 31)
LASSO_PENALTIES = np.logspace(0, -5, 21)
MOST_TERMS = 350
Solver = Callable[[Floats, Floats], Floats]


def _plane(weights: Floats, offset: float) -> Linear:
    return Linear(np.arange(len(weights))[:, None], weights, float(offset))


def _path_trial(sample: Sample, solve: Solver, name: str = "", steps: Floats | Ints | None = None) -> Trial:
    """`solve` takes centred features and target, and gives the weights (features, steps)."""

    def fit(rows: Ints | slice) -> tuple[Floats, Floats]:
        x, y = sample.x[rows], sample.y[rows]
        middle = x.mean(axis=0)
        weights = solve(x - middle, y - y.mean())
        return weights, y.mean() - middle @ weights

    def path(train: Ints, held: Ints) -> Floats:
        weights, offsets = fit(train)
        return sample.x[held] @ weights + offsets

    def finish() -> Linear:
        weights, offsets = fit(slice(None))
        return _plane(weights[:, best].copy(), offsets[best])

    best, held_out = best_on_path(sample, sample.folds(5)[: 5 if len(sample.y) < 5000 else 1], path)
    return Trial(held_out, finish, {} if steps is None else {name: steps[best].item()})


def _least_squares(sample: Sample, _: Settings) -> Trial:
    def solve(x: Floats, y: Floats) -> Floats:
        lengths = np.linalg.norm(x, axis=0)
        lengths[np.ptp(x, axis=0) == 0] = np.inf
        return (np.linalg.lstsq(x / lengths, y, rcond=1e-10)[0] / lengths)[:, None]

    return _path_trial(sample, solve)


def _ridge(sample: Sample, _: Settings) -> Trial:
    def solve(x: Floats, y: Floats) -> Floats:
        variances, axes = np.linalg.eigh(x.T @ x)
        variances = variances.clip(0)
        return axes @ ((y @ x @ axes)[:, None] / (variances[:, None] + RIDGE_PENALTIES * (variances.mean() or 1)))

    return _path_trial(sample, solve, "penalty", RIDGE_PENALTIES)


def _elastic_net(sample: Sample, settings: Settings, lasso_share: float | None = None) -> Trial:
    from sklearn.linear_model import enet_path

    def solve(x: Floats, y: Floats) -> Floats:
        share = lasso_share or settings["lasso share"]
        products = {"precompute": x.T @ x, "Xy": y @ x, "check_input": False}
        return enet_path(x, y, l1_ratio=share, alphas=LASSO_PENALTIES, max_iter=300, **products)[1]

    return _path_trial(sample, solve, "penalty", LASSO_PENALTIES)


def _partial_least_squares(sample: Sample, _: Settings) -> Trial:
    from sklearn.cross_decomposition import PLSRegression

    def solve(x: Floats, y: Floats) -> Floats:
        count = min(np.linalg.matrix_rank(x.T @ x), len(y) - 1, 20)
        if count == 0 or not np.ptp(y):
            return np.zeros((x.shape[1], 1))
        fitted = PLSRegression(count, scale=False).fit(x, y)
        return np.cumsum(fitted.x_rotations_ * fitted.y_loadings_, axis=1)

    return _path_trial(sample, solve, "components", np.arange(1, 21))


def _gradient_descent(sample: Sample, settings: Settings) -> Trial:
    from sklearn.linear_model import SGDRegressor

    def fit(x: Floats, y: Floats) -> Linear:
        # Steps of one size suit features of one spread; on others the descent diverges.
        middle, spread = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
        step = min(0.03, 0.3 / x.shape[1])
        fitted = SGDRegressor(alpha=settings["penalty"], eta0=step, tol=1e-4, max_iter=200, random_state=sample.seed)
        weights = fitted.fit((x - middle) / spread, y).coef_ / spread
        return _plane(weights, fitted.intercept_[0] - middle @ weights)

    return validated(sample, fit)


def _bases(features: int, rows: int) -> Iterator[tuple[int, list[tuple[int, ...]]]]:
    """Degrees and their terms. The first has no interactions, which an orthogonal array could not tell apart."""
    yield 2, [(other, feature) for feature in range(features) for other in (-1, feature)]
    for degree in (2, 3, 4):
        if math.comb(features + degree, degree) <= (MOST_TERMS if degree == 2 else min(MOST_TERMS, 3 * rows)):
            yield degree, list(itertools.combinations_with_replacement(range(-1, features), degree))[1:]


def _polynomial(sample: Sample, _: Settings) -> Trial:
    if len(centred := centre_runs(sample.x)[1]):
        return Trial(np.full(len(sample.y), np.nan), lambda: fit_factorial(sample.x, sample.y, centred), {"degree": 2})
    features = sample.x.shape[1]
    middle, half_span = sample.x.mean(axis=0), np.ptp(sample.x, axis=0) / 2
    half_span[half_span == 0] = 1
    unit = replace(sample, x=(sample.x - middle) / half_span)
    trials = []
    for degree, factors in _bases(features, len(sample.y)):
        form = Linear(np.array(factors), np.zeros(len(factors)), 0.0, middle, half_span)
        # Halving each further factor makes the penalty bear harder on higher terms.
        damping = 0.5 ** (form.factors >= 0).sum(axis=1)
        trial = _ridge(replace(unit, x=form.basis(sample.x) * damping), {})
        trials.append((sample.error(trial.held_out), degree, trial, form, damping))
    _error, degree, trial, form, damping = min(trials, key=lambda found: found[:2])

    def finish() -> Linear:
        plane = trial.finish()
        assert isinstance(plane, Linear)
        return replace(form, weights=plane.weights * damping, offset=plane.offset)

    return Trial(trial.held_out, finish, {"degree": degree, **trial.parameters})


def _cost(rows: int, features: int) -> float:
    return 0.003 + 2e-8 * rows * features * (4 + features / 20)


def _polynomial_cost(rows: int, features: int) -> float:
    terms = max(min(math.comb(features + 4, 4), MOST_TERMS, 3 * rows), 2 * features)
    return _cost(rows, terms) / 3 + 1.5e-9 * terms**3


_linear = partial(Model, family="Linear", cost=_cost)
_sklearn = partial(_linear, library="sklearn.linear_model")
MODELS = (
    _linear(
        "Linear regression",
        suits="Straight-line trends. The yardstick for all the others.",
        attempt=_least_squares,
        aliases=("Linear", "OLS", "Least squares"),
    ),
    _sklearn(
        "SGD",
        suits="Straight-line trends in very long tables, by stochastic gradient descent.",
        attempt=_gradient_descent,
        cost=lambda rows, features: 0.002 + 2e-7 * rows * (10 + features),
        space={"penalty": Range(1e-6, 1, 1e-4, log=True)},
        light_trials=3,
    ),
    _linear("Ridge", suits="Straight-line trends when inputs move together.", attempt=_ridge),
    _sklearn(
        "Lasso",
        suits="Straight-line trends when only a few inputs matter.",
        attempt=partial(_elastic_net, lasso_share=1.0),
    ),
    _sklearn(
        "Elastic net",
        suits="Between ridge and lasso: many related inputs, some of them idle.",
        attempt=_elastic_net,
        space={"lasso share": Range(0.05, 0.95, 0.5)},
    ),
    _linear(
        "PLS",
        suits="Partial least squares: many related inputs, such as sieve fractions, and few runs.",
        attempt=_partial_least_squares,
        cost=lambda rows, features: 0.004 + 3e-8 * rows * features * min(features, 20),
        library="sklearn.cross_decomposition",
        aliases=("Partial least squares",),
    ),
    _linear(
        "Polynomial",
        suits="The classic response surface: gentle curves and interactions.",
        attempt=_polynomial,
        cost=_polynomial_cost,
        aliases=("Response surface", "Polynomial response surface", "RSM"),
    ),
)
