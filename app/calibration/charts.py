"""Calibration's charts, for the window and the report."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, ErrorBars, Histogram, Layer, Line, Points, Reference, Span
from core.arrays import Floats
from core.calibration.measured_curves import SimulatedResult
from core.calibration.question import Measurement
from core.calibration.results import Calibration, Estimate, Match
from core.calibration.verification import Agreement, Verification
from core.curves.curve import Curve

MOST_CURVES, MOST_POINTS, MOST_DRAWS, MOST_IN_A_CORNER = 40, 300, 500, 6
CORNER_CELLS = 60, 150
"""The least and the most pixels of height that one is given."""
LONG_NAME, MOST_LONG_IN_A_CORNER = 14, 4
"""Longer names need taller charts."""
MOST_APART, GAPS_A_CHART, GAPS_HEIGHT, BESIDE = 6, 10, 210, 0.17
"""More numbers than the first share charts of their gaps from the lab."""
MOST_MARKERS, BINS, MARGIN = 60, 20, 0.15
MEASURED, CALIBRATED, BAND = "Measured", "Calibrated", "Nine runs in ten"
RUNS = "Runs at the calibrated set"
LAB, SIMULATION = 1, 0
"""Their colours."""
ORDER = ("trades off", "narrowed", "pinned down", "not seen")


def runs_chart(result: SimulatedResult, line: Measurement, values: Floats, curves: Sequence[Curve]) -> Chart | None:
    """The measurement among the simulated runs, which shows a wrong unit or sign at a glance."""
    layers: list[Layer] = []
    if result.along:
        layers += [Line(*_joined(curves[:MOST_CURVES]), "Simulated runs", "muted", width=0.6)] if curves else []
        layers += [Line(*_joined(line.curves), MEASURED, LAB)] if line.curves else []
        return Chart(Axis(result.along.label), Axis(result.variable.label), tuple(layers)) if layers else None
    layers += [Histogram(values, "Simulated runs", "muted")] if len(values) else []
    layers += [Reference(x=value, name=MEASURED, colour=LAB, dashed=False) for value in line.values]
    return Chart(Axis(result.variable.label), Axis("Runs", counts=True), tuple(layers)) if len(values) else None


def match_grid(calibration: Calibration, cell_height: int = 170) -> Grid:
    matches = calibration.matches
    if _are_many_numbers(matches):
        return _gaps_grid([(match, match.best) for match in matches], CALIBRATED)
    return Grid(tuple(map(_match_chart, matches)), _columns(matches), cell_height=cell_height)


def corner_grid(calibration: Calibration, height: int = 280) -> Grid | None:
    """Each parameter's draws on the diagonal, and each pair's below it."""
    free = [at for at, each in enumerate(calibration.parameters) if each.standing != "fixed"]
    if not free:
        return None
    is_long = any(len(calibration.parameters[at].variable.label) > LONG_NAME for at in free)
    count, most = len(free), MOST_LONG_IN_A_CORNER if is_long else MOST_IN_A_CORNER
    free = sorted(sorted(free, key=lambda at: ORDER.index(calibration.parameters[at].standing))[:most])
    title = f"{most} of the {count} parameters, those that trade off first" * (count > most)
    cell_height = int(np.clip(height // len(free), *CORNER_CELLS))
    draws, charts = calibration.samples[:: max(len(calibration.samples) // MOST_DRAWS, 1)], []
    for line, up in enumerate(free):
        y, is_last = calibration.parameters[up], line == len(free) - 1
        for across in free[:line]:
            x = calibration.parameters[across]
            cloud = Points(draws[:, across], draws[:, up], "Sets that match", size=2.5)
            charts.append(
                Chart(
                    _axis(calibration, across, is_last), _axis(calibration, up, True), (cloud, _marker(x.best, y.best))
                )
            )
        layers = (Span(y.low, y.high, "90% interval"), *_density(y, calibration.samples[:, up]), _marker(y.best, 0))
        charts.append(Chart(_axis(calibration, up, is_last), Axis(limits=(-0.1, 1.05), ticks=False), layers))
    return Grid(tuple(charts), cell_height=cell_height, corner=True, title=title)


def verification_grid(verification: Verification, cell_height: int = 170) -> Grid | None:
    agreements = [each for each in verification.agreements if each.runs]
    if _are_many_numbers([each.match for each in agreements]):
        return _gaps_grid([(each.match, each.simulated[:, 0]) for each in agreements], RUNS)
    return Grid(tuple(map(_agreement_chart, agreements)), cell_height=cell_height) if agreements else None


def _are_many_numbers(matches: Sequence[Match]) -> bool:
    return len(matches) > MOST_APART and not any(match.along for match in matches)


def _columns(matches: Sequence[Match]) -> int | None:
    """A number needs little width."""
    return None if any(match.along for match in matches) else min(len(matches), 3)


def _gaps_grid(simulated: list[tuple[Match, Floats]], name: str) -> Grid:
    """A line for each measurement and its simulated values. Those that are furthest off come first."""
    simulated = sorted(simulated, key=lambda pair: -abs(pair[0].in_deviations(pair[1]).mean()))
    charts = []
    for start in range(0, len(simulated), GAPS_A_CHART):
        matches, values = zip(*simulated[start : start + GAPS_A_CHART], strict=True)
        lines, gaps = (
            np.arange(len(matches)),
            [match.in_deviations(y) for match, y in zip(matches, values, strict=True)],
        )
        error, low, high = np.hstack(
            [m.in_deviations(np.array([m.measured + m.error, m.low, m.high])) for m in matches]
        )
        layers: list[Layer] = [ErrorBars(lines - BESIDE, -error, error, MEASURED, LAB, horizontal=True)]
        layers += [ErrorBars(lines + BESIDE, low, high, BAND, SIMULATION, horizontal=True)] * (name == CALIBRATED)
        layers += [Points(np.concatenate(gaps), np.repeat(lines + BESIDE, list(map(len, gaps))), name, size=6)]
        names = tuple(match.label + ": at fault" * match.at_fault for match in matches)
        charts.append(Chart(Axis("Gap from the lab, in standard deviations"), Axis(categories=names), tuple(layers)))
    return Grid(tuple(charts), 1, cell_height=GAPS_HEIGHT)


def _axis(calibration: Calibration, place: int, shown: bool) -> Axis:
    """A little more than the draws cover, within the range that was searched."""
    estimate = calibration.parameters[place]
    variable, draws = estimate.variable, np.r_[calibration.samples[:, place], estimate.best]
    margin, (low, high) = MARGIN * np.ptp(draws), estimate.allowed
    ends = max(draws.min() - margin, low), min(draws.max() + margin, high)
    limits = None if variable.categories else ends if ends[0] < ends[1] else estimate.allowed
    return Axis(variable.label * shown, variable.categories, variable.log, limits, shown)


def _marker(x: float, y: float) -> Points:
    return Points(np.array([x]), np.array([y]), CALIBRATED, LAB, symbol="diamond", size=8, outlined=True)


def _density(estimate: Estimate, draws: Floats) -> list[Layer]:
    """A histogram as one outline, which shows however narrow it is. Its peak is 1."""
    variable, low, high = estimate.variable, draws.min(), draws.max()
    edges = (np.geomspace if variable.log else np.linspace)(low, high, BINS + 1)
    edges = np.arange(len(variable.categories) + 1) - 0.5 if variable.categories else edges
    counts = np.histogram(draws, edges)[0]
    x, y = np.repeat(edges, 2), np.r_[0, np.repeat(counts / counts.max(), 2), 0]
    return [Band(x, np.zeros(len(x)), y), Line(x, y, width=1)]


def _joined(curves: Sequence[Curve]) -> tuple[Floats, Floats]:
    """As one line with gaps."""
    picks = [np.unique(np.linspace(0, len(each.x) - 1, MOST_POINTS).astype(int)) for each in curves]
    x, y = (
        np.concatenate([np.r_[getattr(c, key)[at], np.nan] for c, at in zip(curves, picks, strict=True)])
        for key in "xy"
    )
    return x, y


def _measured(match: Match) -> list[Layer]:
    if not match.along:
        return [
            ErrorBars(match.x, match.measured - match.error, match.measured + match.error, colour=LAB),
            Points(match.x, match.measured, MEASURED, LAB, size=8),
        ]
    few = len(match.x) <= MOST_MARKERS
    return [
        Points(match.x, match.measured, MEASURED, LAB, size=4.5)
        if few
        else Line(match.x, match.measured, MEASURED, LAB)
    ]


def _chart(match: Match, beside: str, layers: list[Layer]) -> Chart:
    title = (
        match.label if match.label != match.variable.name or match.at_fault else ""
    ) + ": at fault" * match.at_fault
    x = Axis(match.along.label) if match.along else Axis(categories=("Lab", beside))
    return Chart(x, Axis(match.variable.label), (*layers, *_measured(match)), title)


def _match_chart(match: Match) -> Chart:
    if match.along:
        return _chart(match, "", [Band(match.x, match.low, match.high, BAND), Line(match.x, match.best, CALIBRATED)])
    at = np.ones(1)
    return _chart(
        match,
        "Calibrated",
        [ErrorBars(at, match.low, match.high, BAND, SIMULATION), Points(at, match.best, CALIBRATED, size=8)],
    )


def _agreement_chart(agreement: Agreement) -> Chart:
    match, runs = agreement.match, agreement.simulated
    if match.along:
        return _chart(match, "", [Line(*_joined([Curve(match.x, y) for y in runs[:MOST_CURVES]]), RUNS, width=0.9)])
    return _chart(match, "Runs", [Points(np.ones(len(runs)), runs[:, 0], RUNS, size=7, swarm=True)])
