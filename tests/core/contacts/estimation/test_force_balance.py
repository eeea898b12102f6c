from dataclasses import replace

import numpy as np
import pytest

from core.contacts.estimation.force_balance.balance import FRICTION, Balance
from core.contacts.estimation.force_balance.boundary import find_boundary
from core.contacts.estimation.force_balance.persistence import ContactHistory
from core.contacts.estimation.force_balance.skeleton import as_scanned, skeleton_of
from core.contacts.estimation.force_balance.stress import mean_over_stress
from core.contacts.frames import ContactList, Frame, Particles
from tests.core.contacts.estimation.samples import example, frame_of, square_lattice


def test_forces_hold_every_particle_still_and_sum_to_the_stress():
    skeleton = skeleton_of(as_scanned(example("run1").frames[-1]))
    normal, tangential, rolling = Balance(skeleton, np.ones(len(skeleton)), 0.4).forces.T
    directions = np.exp(1j * skeleton.angles)
    forces = (normal + 1j * tangential) * directions
    first, second = skeleton.radii[skeleton.first], skeleton.radii[skeleton.second]
    couples = rolling * first * second / (first + second)
    resultants, moments = np.zeros(len(skeleton.radii), complex), np.zeros(len(skeleton.radii))
    for particles, sign, radii in ((skeleton.first, 1, first), (skeleton.second, -1, second)):
        np.add.at(resultants, particles, sign * forces)
        np.add.at(moments, particles, sign * couples - radii * tangential)
    assert max(np.abs(resultants).max(), np.abs(moments).max()) < 0.01 * normal.mean()
    branches = (first + second) * directions
    major, minor = branches.real @ forces.real, branches.imag @ forces.imag
    assert (major - minor) / (major + minor) == pytest.approx(0.4, abs=1e-6)
    assert np.mean(normal < -0.01) < 0.005
    assert np.mean(np.abs(tangential) > FRICTION * normal + 0.02) < 0.01


@pytest.mark.parametrize("periodic", [(True, True), (True, False), (False, False)])
def test_a_square_lattice_bears_its_stress_times_a_diameter(periodic):
    skeleton = skeleton_of(as_scanned(square_lattice(20, 30, periodic)))
    normal = Balance(skeleton, np.ones(len(skeleton)), 0.0).forces[skeleton.inner, 0]
    assert mean_over_stress(skeleton, normal, 0.0) * np.median(normal) == pytest.approx(2.0, rel=0.03)


def test_walls_are_found_at_any_angle():
    centres = square_lattice(12, 12, (False, False)).particles.centres
    turn = np.array([[0.8, 0.6], [-0.6, 0.8]])
    boundary = find_boundary(centres @ turn, np.ones(len(centres)), None)
    assert set(boundary.particles) == set(np.flatnonzero(np.isin(centres, (1, 23)).any(axis=1)))
    along_left = (centres[boundary.particles, 0] == 1) & ~np.isin(centres[boundary.particles, 1], (1, 23))
    assert boundary.normals[along_left] @ turn[0] == pytest.approx(1, abs=1e-3)
    assert boundary.area == pytest.approx(24 * 24, rel=0.03)


def test_walls_inside_a_periodic_box_are_found():
    frame = square_lattice(12, 12, (True, True))
    roomy = replace(frame.cell, origin=np.full(2, -10.0), edges=np.diag([60.0, 60.0]))
    assert len(find_boundary(frame.particles.centres, frame.particles.radii, roomy).particles) == 44


def test_a_rattler_and_what_dangles_from_it_bear_nothing():
    lattice = square_lattice(8, 8, (True, True))
    small = 2 + np.sqrt(0.5) * np.array([[-1, -1], [0, 0]]) * (np.sqrt(2) - 1.1) + [[0, 0], [-0.08081, -0.08081]]
    centres = np.vstack([lattice.particles.centres, small])
    frame = frame_of(centres, np.append(lattice.particles.radii, [0.101, 0.101]), lattice.cell)
    dangling = np.maximum(frame.contacts.first, frame.contacts.second) >= 64
    assert dangling.sum() == 2
    assert np.array_equal(skeleton_of(as_scanned(frame)).bearing, ~dangling)


def listing(pairs, ids):
    first, second = np.transpose(pairs)
    return Frame(
        0, ContactList(np.ones((len(pairs), 2)), first, second), Particles(np.zeros((5, 2)), ids=np.array(ids))
    )


def test_contacts_are_followed_by_particle_id():
    before = listing([(4, 3), (3, 2), (2, 1)], [50, 40, 30, 20, 10])
    now = listing([(3, 4), (0, 1), (1, 2), (2, 3)], [10, 20, 30, 40, 50])
    earlier, later = ContactHistory([before, now]).persistence(1)
    assert earlier.tolist() == [0.125, 0.625, 0.625, 0.625]
    assert later.tolist() == [0.5] * 4


def test_frames_of_another_sample_say_nothing():
    history = ContactHistory([example("run1").frames[5], example("run2").frames[5]])
    assert np.all(history.persistence(0) == 0.5)


def test_pores_among_coarse_grains_are_no_boundary():
    """Fines outnumber the coarse discs nine to one, but lie together along one side."""
    coarse = 20 * square_lattice(10, 10, (False, False)).particles.centres
    fines = square_lattice(200, 5, (False, False)).particles.centres - (0, 10)
    boundary = find_boundary(np.vstack([coarse, fines]), np.repeat([20.0, 1.0], [100, 1000]), None)
    assert not set(boundary.particles) & set(np.flatnonzero((np.abs(coarse - 200) < 170).all(axis=1)))
