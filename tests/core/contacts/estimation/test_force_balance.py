from dataclasses import replace

import numpy as np
import pytest

from core.contacts.estimation.force_balance import gradients, statics
from core.contacts.estimation.force_balance.boundary import find_boundary
from core.contacts.estimation.force_balance.features import Scene
from core.contacts.estimation.force_balance.learning import lesson_of
from core.contacts.estimation.force_balance.network import first_weights, run_network
from core.contacts.estimation.force_balance.persistence import ContactHistory
from core.contacts.estimation.force_balance.skeleton import as_scanned, skeleton_of
from core.contacts.estimation.force_balance.spoiling import piece
from core.contacts.frames import ContactList, Frame, Particles
from tests.core.contacts.estimation.samples import example, frame_of, kept_sample, square_lattice


@pytest.fixture
def converged(monkeypatch):
    monkeypatch.setattr(statics, "ITERATIONS", {2: 500, 3: 500})


@pytest.mark.parametrize("dimensions", [2, 3])
def test_settled_forces_hold_every_particle_still(dimensions, converged):
    skeleton = skeleton_of(as_scanned(piece(kept_sample(dimensions), 150)))
    scene, random = Scene(skeleton), np.random.default_rng(0)
    guess = random.normal(size=(len(skeleton), 2 * dimensions - 1)).astype("f4")
    doubts, slack = random.uniform(0.5, 2, guess.shape).astype("f4"), np.full(scene.weights.shape, 1e-5, "f4")
    parts = guess - doubts * scene.statics.settle(doubts, slack, scene.statics.sums(guess))

    axes = np.pad(scene.axes, [(0, 0), (0, 0), (0, 3 - dimensions)])
    forces = np.einsum("ck,ckj->cj", parts[:, :dimensions], axes)
    first, second = skeleton.radii[skeleton.first], skeleton.radii[skeleton.second]
    reduced = np.where(second > 0, first * second / (first + second), first)[:, None]
    couples = reduced * np.cross(axes[:, 0], np.einsum("ck,ckj->cj", parts[:, dimensions:], axes[:, 1:]))
    resultants, moments = np.zeros((2, len(skeleton.radii), 3))
    for particles, sign, radii in ((skeleton.first, 1, first), (skeleton.second, -1, second)):
        np.add.at(resultants, particles, sign * forces)
        np.add.at(moments, particles, sign * couples - radii[:, None] * np.cross(axes[:, 0], forces))
    assert max(np.abs(resultants[:-1]).max(), np.abs(moments[:-1]).max()) < 0.01 < parts.std() / 10


@pytest.mark.parametrize("is_bed", [False, True])
def test_gradients_are_those_of_finite_differences(is_bed, converged):
    lesson = lesson_of(piece(kept_sample(2, is_bed), 60), np.array([0, -1.0]) if is_bed else None)
    scene, random = Scene(lesson.skeleton), np.random.default_rng(0)
    weights = {name: (w + random.normal(0, 0.02, w.shape)).astype("f4") for name, w in first_weights(random).items()}

    def loss(weights):
        sizes = run_network(weights, scene, scene.hints(None, 0.5, None)).sizes
        return gradients.column_means((sizes - lesson.sizes) ** 2)

    traced = {name: gradients.Traced(each) for name, each in weights.items()}
    found = gradients.gradients(loss(traced), traced)
    for name in ("start", "guess 0", "guess 2", "hear 1", "find 1"):
        step = 0.003 * found[name] / np.linalg.norm(found[name])
        change = loss(weights | {name: weights[name] + step}) - loss(weights | {name: weights[name] - step})
        assert change.item() / 2 == pytest.approx((found[name] * step).sum(), rel=0.05), name


def cubic_lattice(side):
    centres = 1.0 + 2 * np.indices((side,) * 3).reshape(3, -1).T
    return frame_of(centres, np.ones(len(centres)))


def test_the_six_walls_of_a_box_are_found():
    frame = cubic_lattice(7)
    boundary = find_boundary(frame)
    assert set(boundary.particles) == set(np.flatnonzero(np.isin(frame.particles.centres, (1, 13)).any(axis=1)))
    assert boundary.is_flush.all() and boundary.down is None
    assert boundary.volume == pytest.approx(14**3, rel=0.08)


@pytest.mark.parametrize("axis", range(3))
def test_a_floor_is_found_along_any_axis(axis):
    frame = kept_sample(3, is_bed=True)
    turned = frame_of(np.roll(frame.particles.centres, axis - 1, axis=1), frame.particles.radii)
    assert find_boundary(turned).down == pytest.approx(-np.eye(3)[axis], abs=0.02)


def test_a_smooth_strip_of_a_membrane_is_no_floor():
    random, (heights, turns) = np.random.default_rng(0), np.indices((12, 24)).reshape(2, -1)
    angles = turns * np.pi / 12
    reaches = np.where(np.cos(angles) > 0.95, 7.9 / np.cos(angles), random.uniform(6, 7.7, len(angles)))
    shell = np.column_stack([reaches * np.cos(angles), reaches * np.sin(angles), 2.0 * heights])
    core = 2.0 * np.indices((7, 7, 12)).reshape(3, -1).T - (6, 6, 0)
    centres = np.vstack([shell, core[np.hypot(*core.T[:2]) < 6]])
    boundary = find_boundary(frame_of(centres, np.ones(len(centres))))
    assert boundary.is_flush[boundary.normals[:, 0] < -0.999].any() and boundary.down is None


def test_a_stray_beyond_a_wall_does_not_make_a_bed():
    centres = np.vstack([square_lattice(12, 12, (False, False)).particles.centres, [12, 25.5]])
    assert find_boundary(frame_of(centres, np.ones(len(centres)))).down is None


def test_walls_are_found_at_any_angle():
    centres = square_lattice(12, 12, (False, False)).particles.centres
    turn = np.array([[0.8, 0.6], [-0.6, 0.8]])
    boundary = find_boundary(frame_of(centres @ turn, np.ones(len(centres))))
    assert set(boundary.particles) == set(np.flatnonzero(np.isin(centres, (1, 23)).any(axis=1)))
    along_left = (centres[boundary.particles, 0] == 1) & ~np.isin(centres[boundary.particles, 1], (1, 23))
    assert boundary.normals[along_left] @ turn[0] == pytest.approx(1, abs=1e-3)
    assert boundary.volume == pytest.approx(24 * 24, rel=0.03)


def test_walls_inside_a_periodic_box_are_found():
    frame = square_lattice(12, 12, (True, True))
    roomy = replace(frame.cell, origin=np.full(2, -10.0), edges=np.diag([60.0, 60.0]))
    assert len(find_boundary(replace(frame, cell=roomy)).particles) == 44


def test_a_rattler_and_what_dangles_from_it_are_not_held():
    lattice = square_lattice(8, 8, (True, True))
    small = 2 + np.sqrt(0.5) * np.array([[-1, -1], [0, 0]]) * (np.sqrt(2) - 1.1) + [[0, 0], [-0.08081, -0.08081]]
    centres = np.vstack([lattice.particles.centres, small])
    frame = frame_of(centres, np.append(lattice.particles.radii, [0.101, 0.101]), lattice.cell)
    dangling = np.maximum(frame.contacts.first, frame.contacts.second) >= 64
    assert dangling.sum() == 2
    assert np.array_equal(skeleton_of(as_scanned(frame)).is_held, ~dangling)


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
    boundary = find_boundary(frame_of(np.vstack([coarse, fines]), np.repeat([20.0, 1.0], [100, 1000])))
    assert not set(boundary.particles) & set(np.flatnonzero((np.abs(coarse - 200) < 170).all(axis=1)))
