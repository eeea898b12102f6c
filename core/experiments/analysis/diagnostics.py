"""Whether a regression's assumptions hold: its residuals, the sway of single runs, and the result's scale."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.drift import FALSE_ALARM, FEWEST_RUNS, was_sorted
from core.models.regression.model import SIGNIFICANCE, Model

POWERS = np.arange(-200, 201) / 100
USUAL_POWERS = (1.0, 0.0, 0.5, -0.5, -1.0, 2.0, -2.0)
LEAST_FREEDOM = 4
"""With less, some power fits almost exactly by luck."""
MOST_SWAY, STANDS_OUT = 1.0, 3
"""Cook's distance, and its ratio to the next."""
OWN_FIT = 1 - 1e-9
"""A run of this leverage is fitted exactly, whatever its result."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """For each run. NaN where the model must fit it exactly."""

    fitted: Floats
    studentised: Floats
    """Its miss when it is left out, in standard errors of the other runs."""
    scores: Floats
    """Where it would lie if the residuals were normal."""
    leverage: Floats
    cook: Floats
    limit: float
    """By chance alone, a studentised residual lies beyond it in one table of twenty."""
    order: Ints | None
    """The runs in the order in which they were made. None if the table does not show it."""
    durbin_watson: float
    carry_over: bool
    """Whether each run's residual clearly resembles the one before."""

    @property
    def outliers(self) -> Ints:
        """The worst first."""
        sizes = np.nan_to_num(np.abs(self.studentised))
        return np.argsort(-sizes)[: np.count_nonzero(sizes > self.limit)]

    @property
    def swaying(self) -> int | None:
        """In a small design every run has great sway, so only one that stands out among them counts."""
        sway = np.nan_to_num(self.cook)
        return int(sway.argmax()) if sway.max() > max(MOST_SWAY, STANDS_OUT * np.sort(sway)[-2]) else None


def residuals_of(model: Model, times: Floats) -> Residuals | None:
    """None with fewer than two runs to spare, or an exact fit. `times` say when each run was made."""
    from scipy.special import ndtri, stdtrit

    if model.freedom < 2 or not model.error:
        return None
    white = model.whitened(model.residuals)
    precision = model.plots.precisions if model.plots else 1.0
    leverage = np.sum(model.whitened(model.basis) ** 2, axis=1) / precision
    left = np.where(leverage < OWN_FIT, 1 - leverage, np.nan)
    standard = model.whitened(white) / np.sqrt(model.variance * precision * left)
    studentised = standard * np.sqrt((model.freedom - 1) / np.maximum(model.freedom - standard**2, 1e-9))
    count = np.count_nonzero(~np.isnan(left))
    scores = ndtri((np.argsort(np.argsort(studentised)) + 0.625) / (count + 0.25))
    order = None if np.isnan(times).all() else np.argsort(times, kind="stable")
    watson = math.nan if order is None else float(np.sum(np.diff(white[order]) ** 2) / (white @ white))
    alike = model.freedom >= FEWEST_RUNS and 1 - watson / 2 > -ndtri(FALSE_ALARM) / math.sqrt(model.freedom)
    x = np.column_stack([factor.values for factor in model.layout.settings])
    return Residuals(
        fitted=model.y - model.residuals,
        studentised=studentised,
        scores=scores,
        leverage=leverage,
        cook=standard**2 * leverage / left / len(model.coefficients),
        limit=float(stdtrit(model.freedom - 1, 1 - SIGNIFICANCE / (2 * count))),
        order=order,
        durbin_watson=watson,
        carry_over=bool(alike and not was_sorted(x[order], model.y[order])),
    )


def prediction_squares(model: Model) -> float:
    """PRESS: each run is predicted from the others, with the same terms. NaN for a split plot, where that leaks."""
    leverage = np.sum(model.basis**2, axis=1)
    if model.plots or (leverage >= OWN_FIT).any():
        return math.nan
    return float(np.sum((model.residuals / (1 - leverage)) ** 2))


@dataclass(frozen=True)
class BoxCox:
    """The power of the result that these terms fit best, with its 95% limits. 0 stands for the logarithm."""

    power: float
    low: float
    high: float

    def allows(self, power: float) -> bool:
        return self.low <= power <= self.high

    @property
    def advised(self) -> float:
        """The most usual power that will do, or else the nearest."""
        nearest = min(USUAL_POWERS, key=lambda power: abs(power - self.power))
        return next((power for power in USUAL_POWERS if self.allows(power)), nearest)

    @property
    def is_open_ended(self) -> bool:
        """The best lies beyond those tried, as happens where the result varies too little for its scale to matter."""
        return abs(self.power) == POWERS[-1]


def box_cox(model: Model, y: Floats) -> BoxCox | None:
    """`y` is the result as measured. None unless it is above 0 throughout."""
    from scipy.special import boxcox, stdtrit

    if y.min() <= 0 or model.freedom < LEAST_FREEDOM or not model.error:
        return None
    relative = y / np.exp(np.log(y).mean())

    def error(power: float) -> float:
        values = model.whitened(boxcox(relative, power))
        return float(np.sum((values - model.basis @ (values @ model.basis)) ** 2))

    errors = np.array([error(power) for power in POWERS])
    # Box, Hunter and Hunter's limits. Those of the likelihood ratio are too narrow with few runs to spare.
    within = POWERS[errors <= errors.min() * (1 + stdtrit(model.freedom, 1 - SIGNIFICANCE / 2) ** 2 / model.freedom)]
    return BoxCox(float(POWERS[errors.argmin()]), float(within[0]), float(within[-1]))
