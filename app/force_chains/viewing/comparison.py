"""Several frames, of one run or of several, side by side on one scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.force_chains.charts import network_chart, rose_chart, settings_for
from app.force_chains.wording import brief, decimals_for, frame_label, rose_name
from app.plots.chart import Axis, Chart
from core.contacts.fabric import Plane
from core.contacts.frames import Frame
from core.contacts.network import common_scale
from core.contacts.roses import RoseSettings, make_rose, plane_columns, sizes
from core.contacts.run import Run
from core.study.contacts import Contacts
from core.study.forces import Forces

View = tuple[Run, int]
ROOMY_PANELS = 2
# With more contacts than this in all, the particles under them are only a haze that is slow to paint.
MOST_OVER_PARTICLES = 150_000


def with_estimate(views: Sequence[View], contacts: Contacts) -> list[View]:
    """A scan's panels show its estimated forces, unless another run stands beside it: they would share no scale."""
    forces = Forces(contacts)
    scan = forces.target_run
    if all(run is scan and not run.has_forces for run, _ in views) and (estimated := forces.estimated_run):
        return [(estimated, index) for _, index in views]
    return list(views)


def shared_settings(views: Sequence[View], settings: RoseSettings) -> RoseSettings:
    """What all of the runs can show."""
    for run, _ in views:
        settings = replace(settings_for(run, settings), plane=settings.plane)
    held = all(sizes(run.fullest.contacts, settings.quantity) is not None for run, _ in views)
    return settings if held else replace(settings, quantity="count")


def comparison_charts(views: Sequence[View], settings: RoseSettings) -> tuple[list[Chart], list[Chart]]:
    """The networks, and the roses."""
    shared = shared_settings(views, settings)
    own = [settings_for(run, shared) for run, _ in views]
    scale = common_scale(_flat(views, shared), shared)
    networks, roses = [], []
    for (run, index), one, title in zip(views, own, _titles(views), strict=True):
        networks.append(network_chart(run, run.frames[index], title=title, settings=one, scale=scale))
        roses.append(rose_chart(run, run.frames[index], one, scale, title))
    if len(views) > ROOMY_PANELS:
        networks = [replace(one, x=_bare(one.x), y=_bare(one.y)) for one in networks]
    if sum(len(run.frames[index].contacts) for run, index in views) > MOST_OVER_PARTICLES:
        networks = [replace(one, layers=one.layers[1:]) for one in networks]
    # A fitted curve can reach beyond its wedges.
    limits = max((rose.y.limits for rose in roses if rose.y.limits), default=None)
    return networks, [replace(rose, y=replace(rose.y, limits=limits)) for rose in roses]


def comparison_finding(views: Sequence[View], settings: RoseSettings) -> str:
    shared = shared_settings(views, settings)
    anisotropies = np.array([make_rose(frame, shared, plane).fit.anisotropy for frame, plane in _flat(views, shared)])
    subject = f"The anisotropy of the {rose_name(shared, views[0][0]).lower()}"
    if np.isnan(anisotropies).all():
        return "These frames have too few contacts to compare."
    low, high, titles = np.nanargmin(anisotropies), np.nanargmax(anisotropies), _titles(views)
    least, most = (f"{anisotropies[at]:.{decimals_for(views[0][0])}f}" for at in (low, high))
    if least == most:
        return f"{subject} is {most}{' in each' if len(views) > 1 else ''}."
    return f"{subject} ranges from {least} ({titles[low]}) to {most} ({titles[high]})."


def _flat(views: Sequence[View], settings: RoseSettings) -> list[tuple[Frame, Plane]]:
    return [(run.frames[index], plane_columns(run.axes, settings_for(run, settings).plane)) for run, index in views]


def _bare(axis: Axis) -> Axis:
    """In a small panel the numbers would take half the room."""
    return Axis(axis.label[0], limits=axis.limits, ticks=False)


def _titles(views: Sequence[View]) -> list[str]:
    """The moment comes first: a title that does not fit loses its middle, and 13.5% must not turn into 5%."""
    several = len({run.key for run, _ in views}) > 1
    labels = [(frame_label(run, index), brief(run.name)) for run, index in views]
    return [f"{label}, {name}" if label and several else label or name for label, name in labels]
