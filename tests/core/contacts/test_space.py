from dataclasses import replace

import numpy as np
import pytest

from core.contacts.frames import ContactList, Frame
from core.contacts.network import sample_box
from core.contacts.roses import RoseSettings
from core.contacts.spherical_rose import RING_CHOICES, cell_numbers, make_spherical_rose
from core.contacts.viewpoint import Viewpoint, chains_in_view
from tests.core.contacts.samples import DUMPS, only_run

AXIS = np.array([0.6, 0, 0.8])


def directions(count=100_000):
    vectors = np.random.default_rng(0).normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("rings", RING_CHOICES)
def test_cells_are_equal_and_lie_where_they_are_drawn(rings):
    normals = directions()
    rose = make_spherical_rose(Frame(0, ContactList(normals)), RoseSettings("count"), rings)
    assert np.abs(rose.values - 1).max() < 4 / np.sqrt(len(normals) / len(rose.values))
    middles = rose.corners.mean(axis=1)
    assert cell_numbers(middles, rings).tolist() == cell_numbers(-middles, rings).tolist() == list(range(len(middles)))


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_the_fit_finds_a_known_lean(statistic):
    normals = directions()
    frame = Frame(0, ContactList(normals, normal_forces=1 + 3 * (normals @ AXIS) ** 2))
    rose = make_spherical_rose(frame, RoseSettings(statistic=statistic), 6)
    assert rose.peak == pytest.approx(4 / 2, rel=0.02) and abs(rose.direction @ AXIS) > 0.999
    assert rose.values[cell_numbers(AXIS[None], 6)] == pytest.approx(2, rel=0.12)


def test_a_slice_and_a_threshold_leave_what_they_say():
    frame = only_run(DUMPS / "walled3d").frames[-1]
    forces, box, centres = frame.contacts.normal_forces, sample_box([frame]), frame.particles.centres
    view = Viewpoint(slice_axis="y", slice_range=(0, 0.5), above=2, spheres=True)
    chains = chains_in_view(frame, forces, view, RoseSettings(), box)
    middles = (centres[frame.contacts.first, 1] + centres[frame.contacts.second, 1]) / 2
    wanted = (forces > 2 * forces.mean()) & (middles <= box[:, 1].mean())
    assert chains.weights.tolist() == forces[wanted].tolist() and wanted.any()
    np.testing.assert_allclose(chains.ends, centres[frame.contacts.second[wanted]], atol=1e-6)
    assert chains.centres[:, 1].max() <= box[:, 1].mean() and chains.loads.min() > 2 * forces.mean()
    whole = chains_in_view(frame, forces, replace(view, slice_axis="", above=0), RoseSettings(), box)
    assert (len(whole.weights), len(whole.radii)) == (len(forces), len(centres))
