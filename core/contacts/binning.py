"""Sorting contacts by the direction of their line of centres."""

import numpy as np

from core.arrays import Floats, Ints

DEGREE_BINS = 180
# Rounding must not scatter the contacts of a lattice over both sides of a bin's edge.
EDGE_DEGREES = 1e-4


def orientations(normals: Floats, plane: tuple[int, int] = (0, 1)) -> Floats:
    """From (contacts, axes): degrees from 0 up to 180, anticlockwise from the plane's first axis."""
    degrees = np.arctan2(normals[:, plane[1]], normals[:, plane[0]]) * (180 / np.pi)
    return degrees - 180 * np.floor((degrees + EDGE_DEGREES) / 180)


def bin_numbers(degrees: Floats, bins: int = DEGREE_BINS) -> Ints:
    return np.minimum(((degrees + EDGE_DEGREES) * (bins / 180)).astype(np.intp), bins - 1)


def bin_sums(numbers: Ints, values: Floats | None = None, bins: int = DEGREE_BINS) -> Floats:
    """(bins,): the sum of `values` in each, or the number of contacts. `numbers` is each contact's bin."""
    return np.bincount(numbers, values, bins).astype(float)
