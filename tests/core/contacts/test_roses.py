from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.contacts.distribution import force_distribution
from core.contacts.fabric import anisotropies
from core.contacts.frames import ContactList, Frame
from core.contacts.roses import RoseSettings, make_rose
from tests.core.contacts.samples import biaxial

XY = (0, 1)


def biaxial_frame():
    sample = biaxial()
    return Frame(0, ContactList(sample.normals, normal_forces=sample.normal, tangential_forces=sample.tangential))


@given(st.integers(2, 720), st.sampled_from(["count", "normal", "tangential", "total"]), st.booleans())
def test_a_rose_is_a_weighted_histogram(bins, quantity, mean):
    sample = biaxial()
    degrees = (np.degrees(np.arctan2(*sample.normals.T[::-1])) + 1e-4) % 180
    vectors = {
        "count": sample.normals,
        "normal": sample.pushes,
        "tangential": sample.tangential,
        "total": sample.forces,
    }
    expected = np.histogram(degrees, bins, (0, 180), weights=np.linalg.norm(vectors[quantity], axis=1))[0]
    if mean and quantity != "count":
        expected /= np.maximum(np.histogram(degrees, bins, (0, 180))[0], 1)
    rose = make_rose(biaxial_frame(), RoseSettings(quantity, "mean" if mean else "sum", bins), XY)
    np.testing.assert_allclose(rose.values, expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("direction", [0, 30, 100])
def test_the_fits_recover_known_anisotropies(direction):
    angles = np.radians(np.arange(0.25, 360, 0.5))
    angles = np.repeat(angles, np.rint(100 * (1 + 0.3 * np.cos(2 * (angles - np.radians(direction))))).astype(int))
    doubled, normals = 2 * (angles - np.radians(direction)), np.column_stack([np.cos(angles), np.sin(angles)])
    tangential = normals[:, ::-1] * (-1, 1) * (-5 * 0.2 * np.sin(doubled))[:, None]
    contacts = ContactList(normals, normal_forces=5 * (1 + 0.6 * np.cos(doubled)), tangential_forces=tangential)
    fitted = np.array(anisotropies(contacts, XY))
    np.testing.assert_allclose(fitted[::2], [0.3, 0.6, 0.2], atol=1e-3)
    np.testing.assert_allclose((fitted[1::2] - direction + 90) % 180, 90, atol=0.1)
    for settings in (RoseSettings("count", bins=36), RoseSettings("normal", "mean", 36)):
        rose = make_rose(Frame(0, contacts), settings, XY)
        np.testing.assert_allclose(rose.fit.at(np.arange(2.5, 180, 5)), rose.values, rtol=0.01)


def test_strong_and_weak_networks_make_up_the_whole():
    frame, forces = biaxial_frame(), biaxial().normal
    whole, strong, weak = (make_rose(frame, RoseSettings(network=name), XY) for name in ("all", "strong", "weak"))
    np.testing.assert_allclose(strong.values + weak.values, whole.values)
    assert strong.contacts == (forces > forces.mean()).sum()
    assert force_distribution(frame).strong_load == pytest.approx(strong.values.sum() / forces.sum())


def test_a_3d_rose_projects_onto_its_plane_and_leaves_out_walls():
    normals = np.array([[0, 1, 0], [0.6, 0, -0.8], [0.48, 0.6, 0.64], [0, 0, 1]])
    frame = Frame(0, ContactList(normals, np.arange(4), np.array([5, 5, 5, -1])))
    assert make_rose(frame, RoseSettings("count", bins=4), (0, 2)).values.tolist() == [0, 1, 1, 0]


def test_exponential_forces_give_an_exponential_density():
    forces = -3 * np.log(np.linspace(0, 1, 20_001)[1:])
    frame = biaxial_frame()
    found = force_distribution(replace(frame, contacts=ContactList(np.ones((len(forces), 2)), normal_forces=forces)))
    np.testing.assert_allclose(found.densities[:15], np.exp(-found.relative_forces[:15]), rtol=0.03)
    assert (found.strong_contacts, found.strong_load) == pytest.approx((1 / np.e, 2 / np.e), abs=1e-3)
