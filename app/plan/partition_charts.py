"""Partition curves, for the window and for the report."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart
from app.plots.layers import Layer, Line, Points, Reference
from core.experiments.sieves.responses import SievedRun, Sieving
from core.wording import labelled

MOST_IN_BACKGROUND = 60


def _curve(run: SievedRun, name: str, colour: int) -> list[Layer]:
    own = run.partition
    sizes, shares = own.smooth()
    return [Line(sizes, 100 * shares, name, colour), Points(own.sizes, 100 * own.to_oversize, name, colour, size=6)]


def partition_chart(sieving: Sieving, marked: Sequence[SievedRun], remarks: Sequence[str] = ()) -> Chart:
    """The marked runs in colour, with their size classes, in front of the others."""
    unmarked = [run for run in sieving.runs if run not in marked]
    others = [run.partition.smooth(60) for run in unmarked[:MOST_IN_BACKGROUND]]
    layers: list[Layer] = [Line(sizes, 100 * shares, "Other runs", "muted", width=0.6) for sizes, shares in others]
    for colour, run in enumerate(marked):
        name = ", ".join(filter(None, [run.name, *remarks[colour : colour + 1]]))
        layers += _curve(run, name, colour)
    cuts = np.array([run.partition.d50 for run in marked])
    layers.append(Points(cuts, np.full(len(cuts), 50), "d50", "ink", symbol="diamond", size=9))
    layers += [Reference(x=sieving.aperture, name="Aperture")] if sieving.aperture else []
    size, share = Axis(labelled("Size", sieving.data.unit), log=True), Axis("To oversize [%]", limits=(-3, 103))
    return Chart(size, share, tuple(layers))
