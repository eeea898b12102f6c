import itertools
from dataclasses import replace

import numpy as np
import pytest

from core.contacts.frames import Cell, ContactList, Frame, Particles
from core.contacts.measures import measure
from core.contacts.neighbours import find_contacts
from core.contacts.region import Region, find_region


def lattice(dimensions, height, periodic):
    """Touching unit spheres, 12 along each axis, each contact with a force of 2. The last edge is `height` long."""
    centres = np.array(list(itertools.product(np.arange(0.5, 12), repeat=dimensions)))
    cell = Cell(np.zeros(dimensions), np.diag([12.0] * (dimensions - 1) + [height]), np.full(dimensions, periodic))
    radii = np.full(len(centres), 0.5)
    contacts = find_contacts(centres, radii, cell, 1e-6)
    return Frame(0, replace(contacts, normal_forces=np.full(len(contacts), 2.0)), Particles(centres, radii), cell)


@pytest.mark.parametrize(("dimensions", "packing"), [(2, np.pi / 4), (3, np.pi / 6)])
def test_a_lattice_in_its_cell_and_in_a_part_of_it(dimensions, packing):
    frame = lattice(dimensions, 12, periodic=True)
    part = Region((0.02,) * dimensions, (0.52,) * dimensions)
    for measures in (measure([frame]), measure([frame], part)):
        np.testing.assert_allclose(measures.stress[0], 2 * np.eye(dimensions), atol=1e-9)
        assert measures.packing_fraction[0] == pytest.approx(packing)
        assert measures.coordination_number[0] == 2 * dimensions
        assert measures.stress_ratio[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("has_cell", [True, False])
def test_empty_space_and_strays_do_not_dilute_a_bed(has_cell):
    frame = lattice(3, 60, periodic=False)
    particles = Particles(np.vstack([frame.particles.centres, [6, 6, 50]]), np.append(frame.particles.radii, 0.5))
    frame = replace(frame, particles=particles, cell=frame.cell if has_cell else None)
    assert measure([frame]).packing_fraction[0] == pytest.approx(np.pi / 6, rel=0.01)
    assert measure([frame]).stress[0, 0, 0] == pytest.approx(2, rel=0.11)
    assert not has_cell or find_region(frame, frame.cell).high[2] <= 0.2


def test_rattlers_are_left_out_of_the_mechanical_coordination():
    triangle_with_a_tail = ContactList(np.eye(2)[[0, 1, 0, 1]], np.array([0, 1, 2, 2]), np.array([1, 2, 0, 3]))
    measures = measure([Frame(0, triangle_with_a_tail, Particles(np.arange(10.0).reshape(5, 2)))])
    assert (measures.coordination_number[0], measures.mechanical_coordination[0]) == pytest.approx((8 / 5, 7 / 3))


def test_a_region_follows_its_handle_in_a_sheared_cell():
    cell = Cell(np.array([1.0, 2]), np.array([[10.0, 0], [5, 10]]), np.ones(2, bool))
    wanted = Region((0.1, 0.2), (0.4, 0.8))
    assert Region.whole(2).moved_to(cell, (0, 1), wanted.rectangle(cell, (0, 1))) == wanted
    assert wanted.outline(cell, (0, 1))[0].tolist() == [3, 4]


def test_the_stress_ratio_of_a_single_layer_is_that_within_it():
    contacts = ContactList(np.eye(3)[:2], lengths=np.ones(2), normal_forces=np.array([1.0, 3.0]))
    frame = Frame(0, contacts, cell=Cell(np.zeros(3), np.eye(3), np.ones(3, bool)))
    assert measure([frame]).stress_ratio[0] == pytest.approx(0.5)
