"""The stress of a sample in a vessel, against the forces that LAMMPS found on its walls."""

from dataclasses import replace

import numpy as np
import pytest

from core.contacts.frames import Frame, Particles
from core.contacts.measures import measure
from core.contacts.neighbours import find_contacts
from core.contacts.walls import find_walls
from tests.core.contacts.samples import DUMPS, only_run


@pytest.mark.parametrize("has_cell", [True, False])
def test_walls_at_the_faces_of_the_cell(has_cell):
    (frame,) = only_run(DUMPS / "walled3d").frames
    measures = measure([frame if has_cell else replace(frame, cell=None)])
    assert measures.mean_stress[0] == pytest.approx(189_008, rel=0.003 if has_cell else 0.01)


def test_rough_walls_well_inside_the_cell():
    run = only_run(DUMPS / "walled2d")
    assert run.measures.coordination_number[0] == pytest.approx(3.9259259)
    assert run.measures.stress[0].diagonal() == pytest.approx([1_321_142, 1_526_945], rel=0.005)
    np.testing.assert_allclose(find_walls(run.frames[0]).places, [[0, 0], [0.05, 0.036]], atol=5e-5)


def test_a_cylinder_is_measured_inside_itself():
    run = only_run(DUMPS / "cylinder")
    solid = (4 / 3 * np.pi * run.frames[0].particles.radii ** 3).sum() / (np.pi * 0.0135**2 * 0.024)
    assert run.measures.mean_stress[0] == pytest.approx(192_744, rel=0.07)
    assert run.measures.packing_fraction[0] == pytest.approx(solid, rel=0.05)


@pytest.mark.parametrize("shape", ["heap", "drum", "hopper"])
def test_empty_corners_do_not_dilute_the_packing(shape):
    x, y = (points := np.indices((60, 60)).reshape(2, -1).T - [29.5, 0]).T
    inside = {
        "heap": y < 20 - 0.7 * abs(x),
        "drum": (np.hypot(x, y - 25) < 25) & (y < 25 + x / 2),
        "hopper": y > abs(x),
    }
    centres = points[inside[shape]]
    radii = np.full(len(centres), 0.5)
    frame = Frame(0, find_contacts(centres, radii), Particles(centres, radii))
    assert measure([frame]).packing_fraction[0] == pytest.approx(np.pi / 4, rel=0.03)


def test_a_periodic_sample_without_its_cell_has_no_walls():
    assert find_walls(replace(only_run(DUMPS / "label").frames[0], cell=None)) is None
