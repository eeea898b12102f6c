"""One sample as LAMMPS can be told to dump it, against its own list of contacts and its own stress."""

import numpy as np
import pytest

from core.contacts.reading.assembly.frame import Geometry
from core.errors import InputError
from tests.core.contacts.samples import DUMPS, biaxial, only_run, run_with, unpacked, write_csv, write_run


@pytest.mark.parametrize("decks", [True, False])
@pytest.mark.parametrize("name", ["nocutoff", "natom", "noradius", "label", "p4"])
def test_every_way_of_dumping_gives_the_same_contacts(tmp_path, name, decks):
    measures = only_run(unpacked(name, tmp_path, decks)).measures
    assert (measures.contacts.tolist(), measures.coordination_number[0]) == ([267, 267], pytest.approx(3.56))
    if name not in ("nocutoff", "natom"):
        found = measures.mean_normal_force[0], measures.mean_total_force[0], measures.mean_stress[0]
        assert found == pytest.approx((948.7, 959.1, 325_032), rel=1e-4)


@pytest.mark.parametrize("label", ["ATOMS", "TIMES", "pair list", "NUMBERS", "BOX"])
def test_any_label(tmp_path, label):
    path = unpacked("label", tmp_path) / "contacts.dump"
    path.write_text(path.read_text().replace("CONTACTS", label))
    assert only_run(tmp_path).measures.mean_stress == pytest.approx([325_032] * 2, rel=1e-5)


def test_neighbours_with_neither_radii_nor_forces_are_asked_about(tmp_path):
    unpacked("natom", tmp_path)
    (tmp_path / "particles.dump").write_bytes((DUMPS / "noradius" / "particles.dump.gz").read_bytes())
    with pytest.raises(InputError, match="may list neighbours that do not touch"):
        only_run(tmp_path)


def test_a_frame_in_which_no_neighbours_touch_is_empty(tmp_path):
    sample = biaxial()
    far = np.flatnonzero(np.linalg.norm(sample.centres - sample.centres[0], axis=1) < 8 * sample.radii.mean())
    far = far[np.linalg.norm(sample.centres[far] - sample.centres[0], axis=1) > 2.1 * sample.radii.max()]
    write_run(tmp_path, np.ones(len(far)), sample.numbers[far])
    (tmp_path / "in.a").write_text("compute q all property/local natom1 natom2\n")
    assert only_run(tmp_path).measures.contacts.tolist() == [0]


@pytest.mark.parametrize("names", ["fx,fy,ft", "fnx,fny,Shear force magnitude"])
def test_the_size_of_the_tangential_force_in_a_table(tmp_path, names):
    sample = biaxial()
    columns = sample.normals, sample.pushes, np.linalg.norm(sample.tangential, axis=1)
    measures = only_run(write_csv(tmp_path / "c.csv", f"nx,ny,{names}", *columns)).measures
    assert measures.mean_total_force[0] == pytest.approx(np.linalg.norm(sample.forces, axis=1).mean(), rel=1e-4)


@pytest.mark.parametrize(("period", "contacts"), [((), 267), ((0.0335, 0.0335), 267), ((0, 0), 242)])
def test_mercury_takes_a_period_or_shows_it(period, contacts):
    assert run_with(Geometry(period=period), DUMPS / "mercury").measures.contacts.tolist() == [contacts]


def test_a_dump_keeps_its_own_cell():
    run = run_with(Geometry(period=(1, 1)), DUMPS / "label")
    assert run.measures.mean_stress[0] == pytest.approx(325_032, rel=1e-5) and "is not used" in run.notes[0]
