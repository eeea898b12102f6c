"""Charts of estimated forces, for the pages and the report."""

from dataclasses import replace

import numpy as np

from app.force_chains.charts import network_chart
from app.force_chains.estimation.wording import BASELINE
from app.force_chains.wording import frame_label
from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Line, Points, Reference, Rose, Segments
from core.arrays import Floats
from core.contacts.binning import DEGREE_BINS
from core.contacts.estimation.per_bin.estimator import listed
from core.contacts.estimation.results import Estimate, FeatureStudy, Trial
from core.contacts.estimation.scores import cumulative, train_test_gaps, true_forces
from core.contacts.frames import Frame
from core.contacts.roses import RoseSettings
from core.contacts.run import Run

ESTIMATED, TRUE = "Estimated", "True"
COLOURS = {TRUE: 0, ESTIMATED: 1}
DIRECTION = "Angle from x [°]"
ROSE_RADIUS = "Force over largest bin"
# In mean forces. Few contacts bear more.
HEAVIEST = 5.0


def of_estimate(settings: RoseSettings) -> RoseSettings:
    """The rose that was chosen on the Roses step, but always of the forces."""
    return replace(settings, quantity="normal")


def four_roses(estimate: Estimate, run: Run, overlaid: bool = False) -> Grid:
    """After each quarter of the run. The true roses are in a second row, unless `overlaid`."""
    loaded = np.flatnonzero(estimate.roses.any(axis=1)) if estimate.roses.any() else np.arange(len(run.frames))
    indices = np.unique(loaded[np.round(np.arange(1, 5) / 4 * (len(loaded) - 1)).astype(int)]).tolist()
    roses = {index: _roses(estimate, index) for index in indices}
    rows = [slice(None, None, -1)] if overlaid or not estimate.check else [slice(1), slice(1, 2)]
    charts = [_polar(roses[index][row], frame_label(run, index)) for row in rows for index in indices]
    return Grid(tuple(charts), len(indices), cell_height=195)


def _roses(estimate: Estimate, index: int) -> tuple[Rose, ...]:
    true = (Rose(estimate.check.true_roses[index], TRUE, COLOURS[TRUE]),) if estimate.check else ()
    return Rose(estimate.roses[index], ESTIMATED, COLOURS[ESTIMATED]), *true


def _polar(roses: tuple[Rose, ...], title: str) -> Chart:
    return Chart(Axis(DIRECTION), Axis(ROSE_RADIUS, limits=(0, 1)), roses, title)


def chains(estimate: Estimate, run: Run, index: int, newtons: Floats | None = None) -> Grid:
    """The estimated chains, the true ones if there are any, and the rose. `newtons` is each frame's mean force."""
    charts, frame = [], run.frames[index]
    if estimate.forces:
        mean, typical = (1.0, 1.0) if newtons is None else (newtons[index], newtons.max() or 1.0)
        weights = {ESTIMATED: estimate.forces.of_frame(index)} | ({TRUE: true_forces(frame)} if estimate.check else {})
        charts = [
            network_chart(
                run, frame, weights=_with_walls(frame, mean * relative), heaviest=HEAVIEST * typical, title=title
            )
            for title, relative in weights.items()
        ]
        quantity = "Force over mean" if newtons is None else "Force [N]"
        charts = [_keyed(chart, quantity, COLOURS[name]) for chart, name in zip(charts, weights, strict=True)]
    charts.append(_polar(_roses(estimate, index)[::-1], frame_label(run, index)))
    return Grid(tuple(charts), len(charts), cell_height=310)


def _with_walls(frame: Frame, forces: Floats) -> Floats:
    weights = np.zeros(len(frame.contacts))
    weights[~frame.contacts.at_wall] = forces
    return weights


def _keyed(chart: Chart, quantity: str, colour: int) -> Chart:
    """The chains take the colour that the legend gives their rose."""
    layers = (
        replace(layer, quantity=quantity, colour=colour) if isinstance(layer, Segments) else layer
        for layer in chart.layers
    )
    return replace(chart, layers=tuple(layers))


def r_by_direction(trial: Trial) -> Chart:
    degrees, check, training_r = np.arange(DEGREE_BINS) + 0.5, trial.estimate.check, trial.estimator.training_r
    layers = [Line(degrees, training_r, "Training runs", 0, width=1.2)]
    if check:
        layers += [
            Line(degrees, check.baseline_r, BASELINE, "muted", width=1.2),
            Line(degrees, train_test_gaps(training_r, check.bin_r), "Gap between training and test", 2, width=1.2),
            Line(degrees, check.bin_r, "Test run", 1),
        ]
    return Chart(
        Axis(DIRECTION, limits=(0, 180)), Axis("R"), tuple(line for line in layers if np.isfinite(line.y).any())
    )


def one_bin(estimate: Estimate, run: Run, number: int) -> Grid | None:
    """A bin's history and its parity plot."""
    if estimate.check is None:
        return None
    true, estimated, r = estimate.check.true_roses[:, number], estimate.roses[:, number], estimate.check.bin_r[number]
    frames = np.arange(len(run.frames))
    x, label = (
        (100 * np.array([f.strain for f in run.frames]), "Strain [%]") if run.has_strain else (frames + 1, "Frame")
    )
    lines = (Line(x, true, TRUE, 0), Line(x, estimated, ESTIMATED, 1))
    points = Points(true, estimated, colour=1, notes=tuple(frame_label(run, index) for index in range(len(frames))))
    history = Chart(Axis(label, counts=not run.has_strain), Axis(ROSE_RADIUS), lines, f"{number}° to {number + 1}°")
    parity = Chart(
        Axis("True force over largest bin"),
        Axis(ESTIMATED),
        (Reference(), points),
        "" if np.isnan(r) else f"R = {r:.2f}",
    )
    return Grid((history, parity), 2, cell_height=230)


def cumulative_curves(study: FeatureStudy, by_size: bool) -> Chart:
    """Of the tests with fewer inputs, or with fewer frames."""
    whole = study.variants[0].inputs
    if by_size:
        curves = {
            "All frames" if each.share == 1 else f"1/{1 / each.share:.0f}": each.bin_r
            for each in study.variants
            if each.inputs == whole
        }
    else:
        curves = {
            "All inputs" if each.inputs == whole else listed(each.inputs).capitalize(): each.bin_r
            for each in study.variants
            if each.share == 1
        }
    lines = [Line(*cumulative(bin_r), name, colour) for colour, (name, bin_r) in enumerate(curves.items())]
    baseline = Line(*cumulative(study.baseline_r), BASELINE, "muted", dashed=True)
    return Chart(Axis("R on the test run"), Axis("Bins at or below [%]", limits=(0, 100)), (*lines, baseline))
