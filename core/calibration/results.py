"""A calibration's answer, as it is stored and shown."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.tables.dataset import Variable

LEVEL = 0.9
Standing = Literal["pinned down", "narrowed", "trades off", "not seen", "fixed"]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """In the user's unit. A category's values are indices, and its interval is `likely`."""

    variable: Variable
    best: float
    """Rounded as finely as the match needs. It is the value for the deck."""
    low: float
    high: float
    allowed: tuple[float, float]
    """The range that was searched."""
    standing: Standing
    likely: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Match:
    """One measurement beside the calibrated simulation. The arrays have a value a point, and one for a number."""

    label: str
    """The result's name, with its test and conditions where those are needed to tell it from another."""
    variable: Variable
    along: Variable | None
    x: Floats
    measured: Floats
    error: Floats
    """The standard deviation that was used: of the mean, where there are repeats."""
    best: Floats
    low: Floats
    high: Floats
    """The band that should hold a run at the calibrated parameters, nine times in ten."""
    at_fault: bool = False

    @property
    def band_deviation(self) -> Floats:
        """The standard deviation that the band stands for."""
        return (self.high - self.low) / (2 * NormalDist().inv_cdf((1 + LEVEL) / 2))

    def in_deviations(self, values: Floats) -> Floats:
        """Their gaps from the measurement, over its error and the band's together."""
        return np.asarray((values - self.measured) / np.hypot(self.error, self.band_deviation))


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration:
    parameters: tuple[Estimate, ...]
    samples: Floats
    """(draws, parameters) from the posterior, in the user's units."""
    matches: tuple[Match, ...]
    """One for each measurement that is given, in their order."""
    runs: int
    conflict: str = ""
    """If no parameters match: which measurement is at fault. The parameters are then the nearest."""
    findings: tuple[str, ...] = ()
    """Sentences: what is pinned down, what trades off, and what the data cannot see."""
    further_test: str = ""
    """The sentence on which simulated result would help most if it were measured."""
    cautions: tuple[str, ...] = ()
    """Reasons to doubt the answer."""
    notes: tuple[str, ...] = ()
    """What was assumed, such as an error that was not given."""
    gain: float = 0.0
    """The share by which endless runs would narrow the posterior, in the direction that has most to gain."""
    r_hat: float = 1.0
    effective_draws: float = 0.0
    """The sampler's diagnostics, for the worst parameter."""
    fidelity: tuple[str, float | str] | None = None
    """The header and the level that the answer is for."""


@dataclass(frozen=True)
class NextRun:
    test: str
    settings: dict[str, float | str]
    """By header, for every input of that test."""
