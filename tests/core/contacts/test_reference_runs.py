"""Real solvers' files against the solvers' own figures."""

import numpy as np
import pytest

from core.contacts.measures import measure
from core.contacts.reading.inference.imbalance import Imbalance
from core.contacts.region import Region
from core.errors import InputError
from tests.core.contacts.samples import EXAMPLE, only_run


def assert_matches_lammps(folder):
    run = only_run(folder)
    measures, macro = run.measures, np.genfromtxt(folder / "macro.csv", delimiter=",", names=True)
    mean_stress = (macro["stress_xx"] + macro["stress_yy"]) / 2
    for name, a, b in (("stress_xx", 0, 0), ("stress_yy", 1, 1), ("stress_xy", 0, 1)):
        assert np.abs((measures.stress[:, a, b] - macro[name]) / mean_stress).max() < 1e-4
    np.testing.assert_allclose(measures.coordination_number, macro["coordination_number"], rtol=1e-5)
    np.testing.assert_allclose(measures.packing_fraction, macro["solid_fraction"], rtol=1e-5)
    assert [frame.strain for frame in run.frames] == pytest.approx(macro["axial_strain"])
    return measures


def test_the_example_matches_lammps_and_the_stress_force_fabric_relation():
    measures = assert_matches_lammps(EXAMPLE / "run1")
    contact, normal, tangential = measures.anisotropies[1:, 0, ::2].T
    relation = (contact + normal + tangential) / (2 + contact * normal)
    np.testing.assert_allclose(relation, measures.stress_ratio[1:], rtol=0.04)


def test_the_example_is_under_15_mb():
    assert sum(path.stat().st_size for path in EXAMPLE.rglob("*") if path.is_file()) < 15e6


@pytest.mark.parametrize("number", range(1, 6))
def test_stress_matches_lammps_in_every_frame(shared, number):
    assert len(assert_matches_lammps(shared / "data" / "biaxial" / f"run{number}")) == 201


def test_liggghts_in_3d(shared):
    folder = shared / "data" / "liggghts3d"
    run, expected = only_run(folder), np.genfromtxt(folder / "expected.csv", delimiter=",", names=True)
    for name in ("step", "particles", "contacts", "mean_normal_force", "mean_total_force"):
        np.testing.assert_allclose(getattr(run.measures, name), expected[name], rtol=1e-6)
    np.testing.assert_allclose(run.measures.coordination_number, expected["mean_coordination"])
    for listed, found, row in zip(run.frames, only_run(folder / "particles.dump").frames, expected, strict=True):
        contacts, (centres, radii) = found.contacts, (found.particles.centres, found.particles.radii)
        apart = np.linalg.norm(centres[listed.contacts.first] - centres[listed.contacts.second], axis=1)
        assert ((apart > 0.01).sum(), len(contacts)) == (row["periodic_contacts"], row["contacts_from_geometry"])
        a, b = radii[contacts.first], radii[contacts.second]
        hertz = 4 / 3 * 1e7 / (2 * (1 - 0.3**2)) * np.sqrt(a * b / (a + b)) * (a + b - contacts.lengths) ** 1.5
        assert hertz.mean() == pytest.approx(row["mean_hertz_force_from_geometry"], rel=1e-3)


def test_a_bed_is_measured_inside_itself(shared):
    """Half-way down a bed at rest, the vertical stress is half the weight over the floor."""
    run = only_run(shared / "data" / "liggghts3d")
    weight = 2650 * 9.81 * 4 / 3 * np.pi * (run.frames[-1].particles.radii ** 3).sum()
    assert run.measures.stress[-1, 2, 2] == pytest.approx(weight / 0.024**2 / 2, rel=0.1)
    assert 0.58 < run.measures.packing_fraction[-1] < 0.63


@pytest.mark.parametrize(
    ("name", "frames", "last_contacts", "has_forces"),
    [
        ("liggghts_compression", 9, 555, True),
        ("lammps_2d_uniaxial.neigh", 13, 6, True),
        ("mercury_chute.fstat", 2, 158 // 2 + 13, True),
        ("mercury_insertion_2d.fstat", 26, 45, True),
        ("yade_intrs.vtk", 1, 7479, False),
        ("yade_cps.vtk", 1, 7479, False),
    ],
)
def test_other_peoples_contact_files(shared, name, frames, last_contacts, has_forces):
    run = only_run(shared / "public" / "dumps" / name)
    assert (len(run.frames), run.measures.contacts[-1], run.has_forces) == (frames, last_contacts, has_forces)
    assert has_forces or "Only the contacts' directions" in run.notes[0]


def test_their_forces_are_right(shared):
    dumps = shared / "public" / "dumps"
    for folder, pattern, particles, columns in (
        (dumps / "liggghts_compression", "", dumps / "liggghts_compression" / "compress4000.liggghts", slice(11, 14)),
        (dumps, "lammps_2d_uniaxial.neigh", dumps / "lammps_2d_uniaxial.du", slice(9, 11)),
    ):
        frame = only_run(folder / pattern).frames[0 if pattern else -1]
        stated = np.loadtxt(particles, skiprows=9, max_rows=len(frame.particles))[:, columns]
        net, contacts = np.zeros_like(stated), frame.contacts
        np.add.at(net, contacts.first, contacts.forces)
        np.subtract.at(net, contacts.second, contacts.forces)
        misses = np.linalg.norm(net - stated, axis=1)
        assert np.quantile(misses, 0.75) < 0.02 * np.abs(contacts.normal_forces).mean()
    chute = only_run(dumps / "mercury_chute.fstat").frames[1].contacts
    balance = Imbalance(chute.first, chute.second)
    assert balance.of(chute.forces) < balance.of(chute.forces - 2 * chute.tangential_forces)
    insertion = only_run(dumps / "mercury_insertion_2d.fstat").measures
    assert (insertion.contacts.sum(), insertion.wall_contacts.sum()) == (1246 / 2, 217)


def test_a_dump_that_lacks_the_z_of_its_forces(shared):
    path = shared / "public" / "dumps" / "liggghts_gouge_20000.chain"
    run, rows = only_run(path), np.loadtxt(path, skiprows=9)
    assert (run.measures.contacts.tolist(), run.has_forces) == ([20575], False) and "z is missing" in run.notes[0]
    branches = rows[:, :3] - rows[:, 3:6]
    branches[:, 0] -= 1.1 * np.round(branches[:, 0] / 1.1)
    stress = measure(run.frames, Region.whole(3)).stress[0]
    np.testing.assert_allclose(stress[:, :2], branches.T @ rows[:, 15:] / (1.1 * 0.18 * 0.08), rtol=1e-4)
    assert np.isnan(run.measures.stress_ratio).all()


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("lammps_2d_shear_triclinic.neigh", "no positions or contact normals"),
        ("edem_particle_positions", "centres but no radii"),
        ("edem_time_series", "no complete frame of particles or contacts"),
    ],
)
def test_a_file_that_cannot_give_a_rose_says_what_is_missing(shared, name, missing):
    with pytest.raises(InputError, match=missing):
        only_run(shared / "public" / "dumps" / name)


@pytest.mark.parametrize(
    ("name", "particles"),
    [
        ("lammps_2d_uniaxial.du", 2450),
        ("liggghts_gouge_2000.tet", 7996),
        ("liggghts_particles.vtk", 415),
        ("mercury_insertion_2d.data", 127),
        ("mercury_one_particle_3d.data", 1),
        ("yade_spheres.txt", 3617),
        ("yade_spheres.vtk", 3617),
    ],
)
def test_other_peoples_particle_files(shared, name, particles):
    run = only_run(shared / "public" / "dumps" / name)
    assert run.measures.particles.max() == particles
    assert "contact gap" not in run.notes[0]
