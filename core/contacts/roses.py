"""Rose diagrams: how contacts, or their forces, are spread over the directions of a plane."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.binning import bin_numbers, bin_sums, orientations
from core.contacts.fabric import FourierFit, Harmonics, Plane, has_direction
from core.contacts.frames import ContactList, Frame, norm
from core.contacts.measures import tangential_sizes, total_sizes

Quantity = Literal["count", "normal", "tangential", "total", "xy"]
Network = Literal["all", "strong", "weak", "both"]
MOST_BINS = 720
# A sample over so many times as wide as it is thick is a slab.
SLAB_ASPECT = 10


@dataclass(frozen=True)
class RoseSettings:
    quantity: Quantity = "normal"
    statistic: Literal["sum", "mean"] = "sum"
    bins: int = 18
    """Over 180 degrees."""
    network: Network = "all"
    """"both" shows the strong and the weak network apart."""
    plane: str = ""
    """Two axes of a 3D sample. Empty shows it in space, or where that cannot be, leaves it to `choose_plane`."""

    @property
    def networks(self) -> tuple[Network, ...]:
        return ("strong", "weak") if self.network == "both" else (self.network,)


@dataclass(frozen=True, eq=False)
class Rose:
    values: Floats
    """For each bin, from 0 to 180 degrees. A mean is 0 in an empty bin."""
    contacts: int
    find_fit: Callable[[], FourierFit] = FourierFit

    @cached_property
    def fit(self) -> FourierFit:
        """On the scale of `values`. It costs as much as they do, and is often not wanted."""
        return self.find_fit()


def choose_plane(axes: str, frame: Frame, wanted: str = "") -> str:
    """Unless one is wanted: the plane of the known forces or of a thin slab, and otherwise the upright x-z."""
    if len(axes) == 2:
        return axes
    if wanted or frame.contacts.xy_forces is not None:
        return wanted or "xy"
    return slab_plane(axes, frame) or "xz"


def slab_plane(axes: str, frame: Frame) -> str:
    """The plane of a 3D sample that is only a thin layer. Otherwise empty."""
    if (points := frame.positions) is not None and len(points) > 1:
        low, middle, _ = np.argsort(extents := np.ptp(points, axis=0))
        if extents[low] < extents[middle] / SLAB_ASPECT:
            return axes.replace(axes[low], "")
    return ""


def plane_columns(axes: str, plane: str) -> Plane:
    return axes.index(plane[0]), axes.index(plane[1])


def sizes(contacts: ContactList, quantity: Quantity) -> Floats | None:
    """Each contact's part in a rose, or None where the files do not hold it."""
    if quantity == "count":
        return np.ones(len(contacts))
    if quantity == "normal":
        return contacts.normal_forces
    if quantity == "xy":
        return None if contacts.xy_forces is None else norm(contacts.xy_forces)
    return tangential_sizes(contacts) if quantity == "tangential" else total_sizes(contacts)


def available_settings(settings: RoseSettings, frame: Frame) -> RoseSettings:
    """The nearest rose that the frame has the forces for."""
    if frame.contacts.normal_forces is None:
        counting = settings.quantity == "count" or frame.contacts.xy_forces is None
        return replace(settings, quantity="count" if counting else "xy", network="all")
    return settings if sizes(frame.contacts, settings.quantity) is not None else replace(settings, quantity="normal")


def is_strong(contacts: ContactList) -> Bools:
    """The strong network carries more than the mean normal force (Radjai and others, 1998)."""
    forces, pairs = contacts.normal_forces, ~contacts.at_wall
    return forces > forces[pairs].mean() if forces is not None and pairs.any() else np.zeros(len(contacts), bool)


def chosen_contacts(frame: Frame, settings: RoseSettings) -> tuple[Floats, Floats]:
    """A rose's normals and sizes. Contacts with walls are left out: their direction is not the material's."""
    contacts = frame.contacts.between_particles()
    values = sizes(contacts, settings.quantity)
    if values is None:
        return contacts.normals[:0], np.empty(0)
    if settings.network in ("strong", "weak"):
        chosen = np.flatnonzero(is_strong(contacts) == (settings.network == "strong"))
        return contacts.normals[chosen], values[chosen]
    return contacts.normals, values


def make_rose(frame: Frame, settings: RoseSettings, plane: Plane) -> Rose:
    normals, values = chosen_contacts(frame, settings)
    if frame.dimensions == 3 and not (directed := has_direction(normals, plane)).all():
        normals, values = normals[directed], values[directed]
    numbers = bin_numbers(orientations(normals, plane), settings.bins)
    sums = bin_sums(numbers, values, settings.bins)
    if settings.statistic == "mean" and settings.quantity != "count":
        means = sums / np.maximum(bin_sums(numbers, bins=settings.bins), 1)
        return Rose(means, len(values), lambda: Harmonics(normals, plane).of_mean(values))
    return Rose(sums, len(values), lambda: Harmonics(normals, plane).of_sum(values / settings.bins))
