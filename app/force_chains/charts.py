"""A frame as a network of forces, and as a rose."""

import math
from dataclasses import replace

import numpy as np

from app.force_chains.wording import NETWORKS, QUANTITIES, force_label, rose_name, with_force_unit, with_si
from app.plots.chart import Axis, Chart
from app.plots.layers import Discs, Layer, PolarLine, Rose, Segments
from core.arrays import Floats
from core.contacts.frames import Frame
from core.contacts.network import Scale, common_scale, flatten, line_quantity, line_weights, spread_over
from core.contacts.roses import RoseSettings, available_settings, choose_plane, is_strong, make_rose, plane_columns
from core.contacts.run import Run

COLOURS = {"all": 0, "strong": 1, "weak": 0}
CHAIN_COLOUR = 1
FIT_ANGLES = np.linspace(0, 180, 91)
# With no forces to tell them apart, lines are drawn at this share of the greatest width.
PLAIN_WIDTH = 0.2


def settings_for(run: Run, settings: RoseSettings) -> RoseSettings:
    """With the plane decided, and only forces that the run has."""
    return replace(available_settings(settings, run.fullest), plane=choose_plane(run.axes, run.fullest, settings.plane))


def run_scale(run: Run, settings: RoseSettings) -> Scale:
    plane = plane_columns(run.axes, settings.plane)
    return common_scale([(frame, plane) for frame in spread_over(run.frames)], settings)


def network_chart(
    run: Run,
    frame: Frame,
    *,
    weights: Floats | None = None,
    heaviest: float | None = None,
    title: str = "",
    settings: RoseSettings | None = None,
    scale: Scale | None = None,
) -> Chart:
    """`weights` has one value for each of the frame's contacts, in place of its own forces."""
    settings = settings or settings_for(run, RoseSettings())
    limits = scale.extent if scale and scale.extent else (None, None)
    x, y = (Axis(with_si(axis, "m", run), limits=span) for axis, span in zip(settings.plane, limits, strict=True))
    network = flatten(frame, plane_columns(run.axes, settings.plane))
    if network is None:
        return Chart(x, y, (), "The files give no positions")
    heaviest = heaviest or (scale.heaviest if scale else None)
    shown = line_quantity(frame, settings)
    if weights is not None:
        quantity = "Force"
    elif shown == "count":
        quantity, heaviest = QUANTITIES[shown], 1 / PLAIN_WIDTH
    else:
        quantity = force_label(shown, run)
    weights = (line_weights(frame, settings) if weights is None else weights)[network.rows]
    lines = Segments(
        starts=network.starts,
        ends=network.ends,
        weights=weights,
        name="",
        colour=CHAIN_COLOUR,
        heaviest=heaviest,
        quantity=quantity,
    )
    layers: list[Layer] = [Discs(network.centres[:, 0], network.centres[:, 1], network.radii)]
    if settings.network == "all":
        layers.append(lines)
    else:
        strong = is_strong(frame.contacts)[network.rows]
        for name in reversed(settings.networks):
            rows = np.flatnonzero(strong == (name == "strong"))
            ends = {"starts": lines.starts[rows], "ends": lines.ends[rows], "weights": weights[rows]}
            layers.append(replace(lines, name=NETWORKS[name], colour=COLOURS[name], **ends))  # type: ignore[arg-type]
    if network.sliced:
        title = f"{title}, middle slice" if title else "A slice through the middle"
    return Chart(x, y, tuple(layers), title, equal=True, subject=run.key)


def rose_chart(run: Run, frame: Frame, settings: RoseSettings, scale: Scale | None = None, title: str = "") -> Chart:
    wedges: list[Layer] = []
    fits: list[Layer] = []
    radius = scale.radius if scale else 0.0
    for name in settings.networks:
        rose = make_rose(frame, replace(settings, network=name), plane_columns(run.axes, settings.plane))
        wedges.append(Rose(np.maximum(rose.values, 0), NETWORKS[name], COLOURS[name]))
        radius = max(radius, rose.values.max())
        if not math.isnan(rose.fit.mean):
            curve = np.maximum(rose.fit.at(FIT_ANGLES), 0)
            fits.append(PolarLine(FIT_ANGLES, curve, "Fourier fit", dashed=True))
            radius = max(radius, curve.max())
    label = rose_name(settings) if settings.quantity == "count" else with_force_unit(rose_name(settings, run), run)
    limits = (0.0, float(radius)) if radius > 0 else None
    angle = Axis(f"Angle from {settings.plane[0]} [°]")
    return Chart(angle, Axis(label, limits=limits), (*wedges, *fits), title, subject=run.key)
