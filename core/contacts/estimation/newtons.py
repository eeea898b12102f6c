"""Estimated forces in newtons, and as tables."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

from core.arrays import Floats
from core.contacts.binning import DEGREE_BINS, orientations
from core.contacts.estimation.results import METRES, ContactForces, Estimate, Loading
from core.contacts.run import Run
from core.errors import InputError
from core.tables.writing import write_table

GRAVITY = 9.81


def mean_forces(estimate: Estimate, run: Run, loading: Loading) -> Floats | None:
    """Each frame's mean contact force in newtons, if the load is given: a confining stress, or a bed's density."""
    if loading.confining_stress is None and loading.density is None:
        return None
    if estimate.forces is None:
        raise InputError("The per-bin networks give only the shape of the rose. For newtons, use force balance.")
    if estimate.forces.down is not None:
        if loading.density is None:
            raise InputError(
                f"{run.name} was taken for a bed under gravity, so newtons need the particles' density (--density). "
                "If it is confined, set gravity to none (--gravity none)."
            )
        load = loading.density * GRAVITY * metres_in_unit(run, loading)
    elif loading.confining_stress is None:
        raise InputError(
            f"{run.name} was taken for a confined sample, so newtons need its confining stress (--confining-stress). "
            "If it is a bed, give the direction of gravity (--gravity)."
        )
    else:
        load = min(loading.confining_stress, loading.axial_stress or math.inf)
    metres = metres_in_unit(run, loading)
    return estimate.forces.mean_over_stress * (load * metres * (loading.thickness if run.dimensions == 2 else metres))


@functools.lru_cache(maxsize=1)
def run_with_estimate(estimate: Estimate, run: Run, loading: Loading) -> Run | None:
    """The run with the estimated forces for its own, in newtons if possible. None if there is only a rose."""
    if estimate.forces is None:
        return None
    try:
        means = mean_forces(estimate, run, loading)
    except InputError:
        means = None
    forces = [estimate.forces.of_frame(k) * (1 if means is None else means[k]) for k in range(len(run.frames))]
    return run.with_estimate(forces, "over mean" if means is None else unit_of_force(run, loading))


def unit_of_force(run: Run, loading: Loading) -> Literal["N", "N/m"]:
    """Discs whose thickness is not given are taken as a metre thick, so their forces are for each metre."""
    return "N/m" if run.dimensions == 2 and loading.thickness == Loading.thickness else "N"


def metres_in_unit(run: Run, loading: Loading) -> float:
    unit = "m" if run.in_si_units else loading.length_unit
    if unit is None:
        raise InputError(
            f"The files of {run.name} do not say their unit of length. Give it (--length-unit) for newtons."
        )
    return METRES[unit]


def write_estimate(path: Path, estimate: Estimate, run: Run, loading: Loading) -> None:
    write_table(path, *_table(estimate, run, loading))


def _table(estimate: Estimate, run: Run, loading: Loading) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """A row a contact, or, from the per-bin networks, a row a bin of each frame."""
    means = mean_forces(estimate, run, loading)
    if estimate.forces is None:
        rows = (
            (number, frame.step, degree, degree + 1, round(float(rose[degree]), 5))
            for number, (frame, rose) in enumerate(zip(run.frames, estimate.roses, strict=True), 1)
            for degree in range(DEGREE_BINS)
        )
        return ["frame", "step", "from (deg)", "to (deg)", "force over largest bin"], rows
    angles = ["direction (deg)", "elevation (deg)"][: run.dimensions - 1]
    headers = ["frame", "step", "particle 1", "particle 2", *angles, "force over mean"]
    headers += [] if means is None else [f"force ({unit_of_force(run, loading)})"]
    return headers, _contact_rows(estimate.forces, run, means)


def _contact_rows(forces: ContactForces, run: Run, means: Floats | None) -> Iterator[tuple[Any, ...]]:
    for index, frame in enumerate(run.frames):
        contacts, particles, relative = frame.contacts.between_particles(), frame.particles, forces.of_frame(index)
        if particles is None or not len(contacts):
            continue
        ids = np.arange(1, len(particles) + 1) if particles.ids is None else particles.ids
        directions = orientations(contacts.normals).astype(float)
        columns = [ids[contacts.first], ids[contacts.second], directions.round(3), relative.round(4)]
        if run.dimensions == 3:
            x, y, z = contacts.normals.astype(float).T
            along = x * np.cos(np.radians(directions)) + y * np.sin(np.radians(directions))
            columns.insert(3, np.degrees(np.arctan2(np.where(along < 0, -z, z), np.abs(along))).round(3))
        if means is not None:
            columns.append((relative * means[index]).round(4 - math.floor(math.log10(means[index] or 1))))
        for row in zip(*(column.tolist() for column in columns), strict=True):
            yield (index + 1, frame.step, *row)
