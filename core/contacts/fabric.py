"""Second-order Fourier fits to what varies with a contact's direction (Rothenburg and Bathurst, 1989).

They are fitted to the contacts themselves, so the number of bins in a rose does not change them.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.frames import ContactList

Plane = tuple[int, int]
# A contact that points straight out of the plane has no direction in it.
LEAST_PROJECTION = 1e-6
# Of the count cubed. A smaller determinant means that the contacts point in fewer than three directions.
SINGULAR = 1e-6


def planes(dimensions: int) -> tuple[Plane, ...]:
    return ((0, 1),) if dimensions == 2 else ((0, 1), (0, 2), (1, 2))


def has_direction(normals: Floats, plane: Plane) -> Bools:
    x, y = normals[:, plane[0]], normals[:, plane[1]]
    return x * x + y * y > LEAST_PROJECTION**2


@dataclass(frozen=True)
class FourierFit:
    """mean + cosine cos 2θ + sine sin 2θ"""

    mean: float = math.nan
    cosine: float = math.nan
    sine: float = math.nan

    @property
    def anisotropy(self) -> float:
        return math.hypot(self.cosine, self.sine) / self.mean if self.mean > 0 else math.nan

    @property
    def direction(self) -> float:
        """Where it peaks, in degrees from 0 to 180."""
        return math.degrees(math.atan2(self.sine, self.cosine)) / 2 % 180

    def at(self, degrees: Floats) -> Floats:
        doubled = np.radians(2 * degrees)
        return self.mean + self.cosine * np.cos(doubled) + self.sine * np.sin(doubled)


class Harmonics:
    """1, cos 2θ and sin 2θ for each contact, and zeros for one with no direction in the plane."""

    def __init__(self, normals: Floats, plane: Plane) -> None:
        self.plane = plane
        self._x, self._y = x, y = normals[:, plane[0]], normals[:, plane[1]]
        xx, yy = x * x, y * y
        self._squared_length = np.maximum(xx + yy, LEAST_PROJECTION**2)
        in_plane = has_direction(normals, plane)
        self._terms = np.empty((3, len(x)), normals.dtype)
        self._terms[0] = in_plane
        self._terms[1] = (xx - yy) / self._squared_length
        self._terms[2] = 2 * x * y / self._squared_length
        if not in_plane.all():
            self._terms *= in_plane

    @cached_property
    def _inverse_products(self) -> Floats | None:
        products = np.array([self._terms @ term for term in self._terms], float)
        return np.linalg.inv(products) if np.linalg.det(products) > SINGULAR * products[0, 0] ** 3 else None

    def of_sum(self, values: Floats | None = None) -> FourierFit:
        """Of the values added up in each direction, or of the count. `mean` is the total."""
        total, cosine, sine = (self._terms.sum(axis=1) if values is None else self._terms @ values).tolist()
        return FourierFit(total, 2 * cosine, 2 * sine) if total else FourierFit()

    def of_mean(self, values: Floats) -> FourierFit:
        """Of the mean value in each direction, by least squares. That takes contacts in three directions."""
        inverse = self._inverse_products
        return FourierFit() if inverse is None else FourierFit(*(inverse @ (self._terms @ values)).tolist())

    def anticlockwise(self, vectors: Floats) -> Floats:
        """(contacts,): the part of each of `vectors` (contacts, axes) in the plane, at right angles to its contact."""
        across = self._x * vectors[:, self.plane[1]] - self._y * vectors[:, self.plane[0]]
        return across / np.sqrt(self._squared_length)


def anisotropies(contacts: ContactList, plane: Plane) -> tuple[float, ...]:
    """Anisotropy and direction (degrees) of the contacts, the mean normal force and the mean tangential force."""
    harmonics = Harmonics(contacts.normals, plane)
    count, normal, tangential = harmonics.of_sum(), FourierFit(), FourierFit()
    if contacts.normal_forces is not None:
        normal = harmonics.of_mean(contacts.normal_forces)
    if contacts.tangential_forces is not None:
        # The mean signed force is -f0 a sin 2(θ - direction), with f0 from the normal force.
        signed = harmonics.of_mean(harmonics.anticlockwise(contacts.tangential_forces))
        tangential = FourierFit(normal.mean, -signed.sine, signed.cosine)
    return tuple(value for fit in (count, normal, tangential) for value in (fit.anisotropy, fit.direction))
