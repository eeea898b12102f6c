"""Support vector regression tuned by a grey wolf pack or a particle swarm, with the screening paper's four kernels."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import KernelSum
from core.models.model import Effort, Model, Parameters, Sample, Trial
from core.models.preselection import Preselection
from core.swarms import SWARMS, scattered

Kernel = Literal["gaussian", "linear", "polynomial", "sigmoid"]

EPSILON = (0.003, 0.5)
SPANS: dict[Kernel, dict[str, tuple[float, float]]] = {
    "gaussian": {"C": (0.3, 300), "epsilon": EPSILON, "width": (0.25, 8)},
    "linear": {"C": (0.03, 30), "epsilon": EPSILON},
    "polynomial": {"C": (0.03, 30), "epsilon": EPSILON, "degree": (1, 3.49)},
    "sigmoid": {"C": (0.3, 300), "epsilon": EPSILON, "slope": (0.01, 2), "shift": (0.02, 4)},
}
"""Searched on a logarithmic scale. Widths and slopes are relative to the spread of the features."""
SWARM_SIZE = 20
TRIED_AT_FIRST = 8
ITERATIONS: dict[Effort, int] = {"quick": 15, "standard": 50, "thorough": 100}
POLISHING_STEPS = 20
FOLDS: dict[Effort, int] = {"quick": 3, "standard": 5, "thorough": 5}
MOST_TUNING_ROWS = 400
SOLVER_STEPS_A_ROW = 100
TOLERANCE = 0.01


def parameters_at(position: Floats, kernel: Kernel) -> dict[str, float]:
    spans = SPANS[kernel].items()
    return {
        name: float(low * (high / low) ** share) for share, (name, (low, high)) in zip(position, spans, strict=True)
    }


def kernel_over(x: Floats, kernel: Kernel, parameters: dict[str, float]) -> KernelSum:
    """The kernel with a centre on each row, and no weights yet."""
    spread = np.sqrt(x.var(axis=0).sum()) or 1.0
    scale, shift = 1 / spread, 0.0
    if kernel == "gaussian":
        scale /= np.sqrt(2) * parameters["width"]
    elif kernel == "polynomial":
        scale, shift = 1 / (np.sqrt((x * x).sum(axis=1).mean()) or 1.0), 1.0
    elif kernel == "sigmoid":
        scale, shift = scale * np.sqrt(parameters["slope"]), -parameters["shift"]
    degree = round(parameters.get("degree", 1))
    return KernelSum(kernel, np.full(x.shape[1], scale), x * scale, np.zeros(len(x)), shift=shift, degree=degree)


def _solve(similarities: Floats, y: Floats, parameters: dict[str, float]) -> tuple[Ints, Floats, float]:
    """The support vectors' rows, their weights and the offset."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVR

    steps = SOLVER_STEPS_A_ROW * len(y)
    svr = SVR(kernel="precomputed", C=parameters["C"], epsilon=parameters["epsilon"], tol=TOLERANCE, max_iter=steps)
    with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        svr.fit(similarities, y)
    return svr.support_, svr.dual_coef_[0], float(svr.intercept_[0])


def _fit(sample: Sample, kernel: Kernel, parameters: dict[str, float]) -> KernelSum:
    form = kernel_over(sample.x, kernel, parameters)
    support, weights, offset = _solve(form.similarities(sample.x), sample.y, parameters)
    if not len(support):
        support, weights = np.zeros(1, dtype=int), np.zeros(1)
    return replace(form, centres=form.centres[support], weights=weights, offset=offset)


class _Validation:
    """The cross-validated error of a position, on the sample's own folds. It keeps the best, and its predictions."""

    def __init__(self, sample: Sample, kernel: Kernel) -> None:
        self.rows = np.sort(np.random.default_rng(sample.seed).permutation(len(sample.y))[:MOST_TUNING_ROWS])
        self._x, self._y, self._kernel = sample.x[self.rows], sample.y[self.rows], kernel
        held_out = (np.isin(self.rows, validation) for _, validation in sample.folds(FOLDS[sample.effort]))
        self._folds = [(np.flatnonzero(~out), np.flatnonzero(out)) for out in held_out if 0 < out.sum() < len(out)]
        self.best = np.full(len(self.rows), np.nan)
        self.position: Floats = np.empty(0)
        self.lowest = np.inf

    def __call__(self, position: Floats) -> float:
        parameters = parameters_at(position, self._kernel)
        similarities = kernel_over(self._x, self._kernel, parameters).similarities(self._x)
        predicted = np.zeros(len(self._y))
        for train, test in self._folds:
            support, weights, offset = _solve(similarities[train][:, train], self._y[train], parameters)
            predicted[test] = similarities[test][:, train[support]] @ weights + offset
        error = float(np.sqrt(np.mean((predicted - self._y) ** 2)))
        if error < self.lowest:
            self.lowest, self.best, self.position = error, predicted, position.copy()
        return error


def _attempt(swarm: str, kernel: Kernel, sample: Sample, _: Parameters) -> Trial:
    random = np.random.default_rng(sample.seed)
    validation = _Validation(sample, kernel)
    start = scattered(SWARM_SIZE, len(SPANS[kernel]), random)
    start[0] = 0.5
    found = SWARMS[swarm](Preselection(validation, TRIED_AT_FIRST), start, ITERATIONS[sample.effort], random)
    if sample.effort != "quick":
        _polish(validation, found.point)
    parameters = parameters_at(validation.position, kernel)
    curve = np.append(found.curve[:-1], validation.lowest)
    held_out = np.full(len(sample.y), np.nan)
    held_out[validation.rows] = validation.best
    shown: Parameters = {name: round(value) if name == "degree" else value for name, value in parameters.items()}
    return Trial(held_out, partial(_fit, sample, kernel, parameters), shown, {"convergence": curve})


def _polish(validation: _Validation, position: Floats) -> None:
    """A gathered swarm is slow to reach the floor of a narrow valley."""
    from scipy.optimize import minimize

    options = {"maxfev": POLISHING_STEPS, "initial_tr_radius": 0.08, "final_tr_radius": 0.005}
    minimize(validation, position, method="COBYQA", bounds=[(0, 1)] * len(position), options=options)


def _cost(rows: int, features: int) -> float:
    return 0.3 + 4 * (min(rows, MOST_TUNING_ROWS) / MOST_TUNING_ROWS) ** 2 + 2e-7 * rows**2


def model_name(swarm: str, kernel: Kernel) -> str:
    initials = {"grey wolf": "GWO", "particle swarm": "PSO"}[swarm]
    return f"{initials}-SVR" if kernel == "gaussian" else f"{initials}-SVR ({kernel})"


MODELS = tuple(
    Model(
        name=model_name(swarm, kernel),
        family="Swarm-tuned",
        suits=f"Support vector regression with a {kernel.replace('gau', 'Gau')} kernel, tuned by a {swarm} search.",
        attempt=partial(_attempt, swarm, kernel),
        cost=_cost,
        ticked_from=None,
        shorter_in_folds=True,
        library="sklearn.svm",
    )
    for kernel in SPANS
    for swarm in SWARMS
)
