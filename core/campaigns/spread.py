"""Points that fill the unit cube evenly, wherever their sequence is cut off: Sobol's, scrambled."""

import contextlib
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.atomic import replacing
from core.errors import InputError


def spread_points(count: int, dimensions: int, folder: Path | None = None) -> Floats:
    """(count, dimensions), from 0 to below 1. A larger count only adds rows.

    The points are kept in `folder`, so that a plan resumes under any version of SciPy, and without waiting for it.
    """
    path, points = folder and folder / f"plan-{dimensions}.npy", np.empty((0, dimensions))
    if path:
        with contextlib.suppress(OSError, ValueError, EOFError):
            points = np.load(path).reshape(-1, dimensions)
    if len(points) < count:
        from scipy.stats import qmc

        points = np.vstack([points, qmc.Sobol(dimensions, rng=0).random_base2((count - 1).bit_length())[len(points) :]])
        if path:
            with contextlib.suppress(InputError), replacing(path) as file:
                np.save(file, points)
    return points[:count]
