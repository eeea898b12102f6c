"""Runs at a calibrated set, against the lab: do their mean and their scatter agree?"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.calibration.question import Measurement
from core.calibration.results import Calibration, Match
from core.curves.curve import Curve
from core.curves.grid import common_grid
from core.numbers import counted
from core.wording import quoted

Settings = dict[str, float | str]
"""By header, with categories by name."""
Standing = Literal["agrees", "differs", "too few runs", "not run"]
FALSE_ALARMS = 0.05
"""How often a set that is right is said to differ, in any of its measurements."""
FEWEST_RUNS = 3
"""Fewer say so little of the scatter that almost any mean would agree."""
PARTS_OF_A_CURVE = 3
"""A curve's errors are correlated along it, so it counts as this many measurements however many points it has."""
LEAST_REACH = 0.9
"""Of the measured points. Runs that stop sooner have not shown that they match."""
TOO_NARROW = (
    "Seeds matter more than the calibration's runs showed, so its intervals are too narrow. "
    "Give each of those runs its own seed."
)


def key_of(measurement: Measurement) -> str:
    """The same for the same result under the same conditions."""
    return json.dumps([measurement.test, measurement.response, _plain(measurement.conditions)])


def _plain(settings: Settings) -> list[tuple[str, float | str]]:
    return sorted((name, value if isinstance(value, str) else float(value)) for name, value in settings.items())


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    """The runs at one set of parameters that simulate one measurement."""

    parameters: Settings
    results: Measurement
    """A value or a curve for each run."""
    by_solver: bool = False
    """And not typed or loaded by the user."""
    failed: int = 0
    seedless: bool = False
    """The deck has no seed, so more runs would only repeat the one."""

    @property
    def key(self) -> str:
        return json.dumps([_plain(self.parameters), key_of(self.results), self.by_solver])


@dataclass(frozen=True, eq=False, kw_only=True)
class Agreement:
    """Sizes are in the result's unit, and for a curve are root mean squares along it. NaN is what is not known."""

    match: Match
    simulated: Floats
    """(runs, the match's points), NaN where a run does not reach."""
    failed: int
    difference: float
    """The runs' mean less the lab's."""
    allowed: float
    """The largest difference that chance explains."""
    scatter: float
    lab_scatter: float
    """The standard deviations between the runs, and between the lab's repeats."""
    standing: Standing
    seedless: bool = False
    scatter_differs: bool = False
    outgrows_band: bool = False
    """The runs scatter more than the calibration expected of them, as when all its runs shared one packing."""

    @property
    def runs(self) -> int:
        return len(self.simulated)


@dataclass(frozen=True, eq=False)
class Verification:
    parameters: Settings
    agreements: tuple[Agreement, ...]
    """One for each of the calibration's matches."""

    @property
    def has_runs(self) -> bool:
        return any(each.runs or each.failed for each in self.agreements)

    @property
    def is_confirmed(self) -> bool:
        return all(each.standing == "agrees" and not each.failed for each in self.agreements)

    @property
    def headline(self) -> str:
        def named(*standings: Standing) -> str:
            return quoted((each.match.label for each in self.agreements if each.standing in standings), 3)

        if not self.has_runs:
            return "The calibrated set has not been verified yet."
        if differing := named("differs"):
            return f"Not verified: the runs differ from the lab in {differing}."
        if failed := max(each.failed for each in self.agreements):
            return f"Not verified: {counted(failed, 'run')} at this set failed."
        if lacking := named("too few runs", "not run"):
            return f"Not verified yet: it takes {FEWEST_RUNS} runs at least of {lacking}."
        if any(each.seedless for each in self.agreements):
            return "Verified for one packing: the deck has no seed, and its run agrees with the lab."
        runs = counted(min(each.runs for each in self.agreements), "run")
        return f"Verified: over {runs}, the mean agrees with the lab."

    @property
    def remarks(self) -> list[str]:
        odd = [each for each in self.agreements if each.scatter_differs]
        sides: dict[str, list[str]] = {"more": [], "less": []}
        for each in odd:
            sides["more" if each.scatter > each.lab_scatter else "less"].append(each.match.label)
        remarks = [
            f"The runs scatter {side} than the lab's repeats in {quoted(n, 3)}." for side, n in sides.items() if n
        ]
        return remarks + [TOO_NARROW] * any(each.outgrows_band for each in self.agreements)


def calibrated_set(calibration: Calibration) -> Settings:
    return {each.variable.header: each.variable.cells(np.array([each.best]))[0] for each in calibration.parameters}


def verify(
    calibration: Calibration, measurements: Sequence[Measurement], checks: Sequence[Check]
) -> list[Verification]:
    """Of the calibrated set, and then of each other set that has runs, the latest first.

    `measurements` are those of the calibration's matches.
    """
    verifications = []
    sets = [calibrated_set(calibration), *(check.parameters for check in reversed(checks))]
    for parameters in (each for at, each in enumerate(sets) if each not in sets[:at]):
        own = [check for check in checks if check.parameters == parameters]
        agreements = tuple(
            _agreement(match, lab, [c for c in own if key_of(c.results) == key_of(lab)], len(measurements))
            for match, lab in zip(calibration.matches, measurements, strict=True)
        )
        verifications.append(Verification(parameters, agreements))
    return [verifications[0], *(each for each in verifications[1:] if each.has_runs)]


def _agreement(match: Match, lab: Measurement, checks: Sequence[Check], comparisons: int) -> Agreement:
    """Welch's test of the means, and Fisher's of the scatters."""
    from scipy.special import fdtri

    simulated, repeats = _at_points(match, [check.results for check in checks]), _at_points(match, [lab])
    runs, reached = len(simulated), np.isfinite(simulated).all(axis=0)
    parts, level = PARTS_OF_A_CURVE if match.along else 1, 1 - FALSE_ALARMS / comparisons
    scatter, lab_scatter, difference, allowed = _scatter(simulated), _scatter(repeats), np.nan, np.nan
    band = _rms(match.band_deviation)
    seedless = runs == 1 and any(check.seedless for check in checks)
    standing: Standing = "differs" if runs else "not run"
    if runs and reached.any():
        gaps = (simulated.mean(axis=0) - match.measured)[reached]
        difference = _rms(gaps) if match.along else float(gaps[0])
        # One run shows no scatter, and the calibration's band stands in for it. That would excuse too much in a
        # run that is to verify the set alone.
        variance = scatter**2 if runs > 1 else 0.0 if seedless else band**2
        # So does the runs' scatter for the lab's, where that has one specimen and says nothing of how others differ.
        specimen = len(repeats) == 1 and bool(match.along or not lab.error)
        ours, theirs = variance * (1 / runs + specimen), _rms(match.error[reached]) ** 2
        freedom = (ours + theirs) ** 2 / ours**2 * (runs - 1) if ours and runs > 1 else np.inf
        allowed = float(np.sqrt((ours + theirs) * fdtri(parts, min(parts * freedom, 1e6), level)))
        if abs(difference) <= allowed and reached.mean() >= LEAST_REACH:
            standing = "agrees" if runs >= FEWEST_RUNS or seedless else "too few runs"
    ratio, scatter_differs = scatter**2 / lab_scatter**2 if lab_scatter > 0 else np.nan, False
    if not np.isnan(ratio):
        low, high = fdtri(parts * (runs - 1), parts * (len(repeats) - 1), [(1 - level) / 2, (1 + level) / 2])
        scatter_differs = not low <= ratio <= high
    return Agreement(
        match=match,
        simulated=simulated,
        failed=sum(check.failed for check in checks),
        difference=difference,
        allowed=allowed,
        scatter=scatter,
        lab_scatter=lab_scatter,
        standing=standing,
        seedless=seedless,
        scatter_differs=scatter_differs,
        outgrows_band=runs > 1 and bool(scatter**2 > band**2 * fdtri(parts * (runs - 1), 1e6, level)),
    )


def _at_points(match: Match, results: Sequence[Measurement]) -> Floats:
    """(runs or repeats, the match's points)"""
    if match.along is None:
        return np.array([value for each in results for value in each.values], float)[:, None]
    rows = []
    for curve in (curve for each in results for curve in each.curves):
        grid = common_grid([curve])
        rows.append(np.interp(grid.place(Curve(match.x, match.measured)), np.arange(len(grid.x)), grid.resample(curve)))
    return np.array(rows).reshape(len(rows), len(match.x))


def _scatter(rows: Floats) -> float:
    whole = rows[:, np.isfinite(rows).all(axis=0)]
    return _rms(whole.std(axis=0, ddof=1)) if len(rows) > 1 and whole.size else np.nan


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
