"""A run's frames as figures that explain themselves, all on one scale: chains in 2D or 3D, and the spherical rose."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from app.force_chains.charts import PLAIN_WIDTH, network_chart, rose_chart, run_scale, settings_for
from app.force_chains.wording import brief, force_label, frame_label, rose_finding, rose_name, spherical_finding
from app.plots import layers
from app.plots.chart import Axis, Camera, Chart, ColourScale
from core.arrays import Floats
from core.contacts.network import line_quantity, line_weights, sample_box, spread_over
from core.contacts.roses import RoseSettings, make_rose, plane_columns, slab_plane
from core.contacts.run import Run
from core.contacts.spherical_rose import SphericalRose, make_spherical_rose, rings_for
from core.contacts.viewpoint import Viewpoint, chains_in_view

# The widest line, in distances between touching centres.
THICKEST = 0.3
MARGIN = 1.03


class Figures:
    def __init__(self, run: Run, settings: RoseSettings) -> None:
        self.run, self.settings = run, settings_for(run, settings)
        self.scale = run_scale(run, self.settings)
        self.has_forces = line_quantity(run.fullest, self.settings) != "count" and self.scale.heaviest > 0
        is_deep = run.dimensions == 3 and not slab_plane(run.axes, run.fullest)
        self._box = sample_box([*spread_over(run.frames), run.fullest]) if is_deep else None
        self._rings = rings_for(len(run.fullest.contacts))

    @property
    def is_spatial(self) -> bool:
        return self._box is not None

    @property
    def has_positions(self) -> bool:
        return self.run.fullest.positions is not None

    def chains(self, index: int, view: Viewpoint | None = None) -> Chart:
        """Without a viewpoint, a 3D sample is shown in the rose's plane."""
        if view and self._box is not None:
            return self.in_space(index, view)[0]
        run, settings = self.run, self.settings
        title = self._title(frame_label(run, index), f"{'–'.join(settings.plane)} plane" * (run.axes != "xy"))
        chart = network_chart(run, run.frames[index], title=title, settings=settings, scale=self.scale)
        x, y = (replace(axis, label="", ticks=False) for axis in (chart.x, chart.y))
        # A part of the network has a colour of its own, which the legend names.
        colours = self._colours if settings.network == "all" else None
        return replace(chart, x=x, y=y, scale=colours, scale_bar=self._unit) if chart.layers else chart

    def in_space(self, index: int, view: Viewpoint) -> tuple[Chart, float]:
        """With the threshold that was used, in mean forces."""
        assert self._box is not None
        frame, middle, half = self.run.frames[index], self._box.mean(axis=0), np.ptp(self._box, axis=0) / 2
        chains = chains_in_view(frame, line_weights(frame, self.settings), view, self.settings, self._box)
        quantity = self._colours.label if self._colours else "Contacts"
        marks: layers.Layer = layers.Rods(
            starts=_from(middle, chains.starts),
            ends=_from(middle, chains.ends),
            weights=chains.weights,
            heaviest=self.scale.heaviest if self.has_forces else 1 / PLAIN_WIDTH,
            thickest=THICKEST * self._spacing,
            quantity=quantity,
        )
        if view.spheres and self.has_spheres:
            marks = layers.Spheres(_from(middle, chains.centres), chains.radii, chains.loads)
        title = [frame_label(self.run, index)]
        if self.settings.network in ("strong", "weak"):
            title.append(f"{self.settings.network} network")
        if chains.above:
            title.append(f"forces over {chains.above:g} × mean")
        if view.slice_axis:
            title.append(f"{view.slice_axis} from {view.slice_range[0]:.0%} to {view.slice_range[1]:.0%}")
        x, y = (_about_zero(math.hypot(*sizes)) for sizes in (half[:2], half))
        drawn = layers.Cage(half, front=False), marks, layers.Cage(half, front=True)
        chart = Chart(
            x, y, drawn, self._title(*title), self._colours, equal=True, scale_bar=self._unit, subject=self.run.key
        )
        return seen_from(chart, view), chains.above

    def rose(self, index: int) -> Chart:
        return rose_chart(self.run, self.run.frames[index], self.settings, self.scale)

    def finding(self, index: int, sphere: SphericalRose | None = None) -> str:
        """What the rose says: the spherical one, if that is given."""
        run, settings, label = self.run, self.settings, frame_label(self.run, index)
        if sphere:
            return spherical_finding(label, sphere, settings, run)
        rose = make_rose(run.frames[index], settings, plane_columns(run.axes, settings.plane))
        return rose_finding(label, rose, settings, run)

    def spherical_rose(self, index: int) -> SphericalRose:
        return make_spherical_rose(self.run.frames[index], self.settings, self._rings)

    def rose_in_space(self, rose: SphericalRose, view: Viewpoint) -> Chart:
        radius = max(self._rose_radius, rose.values.max())
        among = f", {self.settings.network} network" if self.settings.network in ("strong", "weak") else ""
        scale = ColourScale(f"{rose_name(self.settings, self.run)} over average", (0, max(radius, 2)), heat=True)
        axis, drawn = _about_zero(radius), (layers.SphericalRose(rose.corners, rose.values),)
        chart = Chart(axis, axis, drawn, f"Directions{among}", scale, equal=True, subject=self.run.key)
        return seen_from(chart, view)

    @property
    def has_spheres(self) -> bool:
        particles = self.run.fullest.particles
        return particles is not None and particles.radii is not None

    @cached_property
    def _rose_radius(self) -> float:
        """A frame with few contacts has spikes by chance, which must not shrink the others."""
        frames = [one for one in spread_over(self.run.frames) if 2 * len(one.contacts) > len(self.run.fullest.contacts)]
        return max([1.0, *(make_spherical_rose(one, self.settings, self._rings).values.max() for one in frames)])

    @cached_property
    def _spacing(self) -> float:
        lengths = self.run.fullest.contacts.lengths
        return float(np.median(lengths)) if lengths is not None and len(lengths) else 0.0

    @cached_property
    def _colours(self) -> ColourScale | None:
        if not self.has_forces:
            return None
        label = force_label(line_quantity(self.run.fullest, self.settings), self.run)
        return ColourScale(label, (0, self.scale.heaviest), heat=True)

    @property
    def _unit(self) -> str:
        return "m" if self.run.in_si_units else "file units"

    def _title(self, *parts: str) -> str:
        """An axis keeps its small letter."""
        title = ", ".join(filter(None, parts))
        return title.capitalize() if title[:2].isalpha() else title or brief(self.run.name)


def seen_from(chart: Chart, view: Viewpoint) -> Chart:
    return replace(chart, camera=Camera(view.azimuth, view.elevation))


def _from(middle: Floats, points: Floats) -> Floats:
    return points - middle.astype(np.float32)


def _about_zero(reach: float) -> Axis:
    return Axis(limits=(-MARGIN * float(reach), MARGIN * float(reach)), ticks=False)
