import csv

import numpy as np
import pytest

from core.contacts.reading.assembly.frame import Geometry
from core.contacts.writing import table
from core.contacts.writing.table import write_csv
from core.contacts.writing.vtk import write_vtk
from core.tables.notation import Notation
from core.workers.tasks import Runner
from tests.core.contacts.samples import assert_is_biaxial, biaxial, only_run, run_with, unpacked, write_run


@pytest.fixture
def run(tmp_path):
    return only_run(write_run(tmp_path / "run", biaxial().ids, biaxial().normal, biaxial().tangential))


def columns_in(path):
    with path.open(newline="") as file:
        return {name: np.array(cells, float) for name, *cells in zip(*csv.reader(file), strict=True)}


@pytest.mark.parametrize("notation", [Notation(), Notation(";", ",")])
def test_tables_are_read_back_as_the_same_sample(run, tmp_path, monkeypatch, notation):
    monkeypatch.setattr(table, "system_notation", lambda: notation)
    paths = [tmp_path / f"{kind}.csv" for kind in ("particles", "contacts")]
    for path in paths:
        write_csv(path, run, path.stem, Runner())
    assert_is_biaxial(run_with(Geometry(period=tuple(biaxial().size)), *paths))


def test_vtk_is_read_back_with_its_walls(tmp_path):
    run = only_run(unpacked("yade/tab", tmp_path))
    (tmp_path / "vtk").mkdir()
    write_vtk(tmp_path / "vtk", run, Runner())
    measures = only_run(tmp_path / "vtk").measures
    assert (measures.contacts[0], measures.wall_contacts[0]) == (1040, 232)
    assert measures.mean_normal_force[0] == pytest.approx(190.7, abs=0.01)


def test_exports_beside_their_dumps_are_no_second_run(run, tmp_path):
    write_vtk(tmp_path / "run", run, Runner())
    write_csv(tmp_path / "run" / "contacts.csv", run, "contacts", Runner())
    assert only_run(tmp_path / "run").key == run.key


def test_ids_are_the_files_own_even_without_particles(tmp_path):
    sample, ids = biaxial(), biaxial().ids * 1000 + 3e9
    rows = "".join(f"{a:.0f},{b:.0f},{x},{y}\n" for (a, b), (x, y) in zip(ids, sample.normals, strict=True))
    (tmp_path / "pairs.csv").write_text(f"id1,id2,nx,ny\n{rows}")
    write_csv(tmp_path / "out.csv", only_run(tmp_path / "pairs.csv"), "contacts", Runner())
    written = columns_in(tmp_path / "out.csv")
    assert np.array_equal(np.c_[written["id1"], written["id2"]], ids)


def test_estimated_forces_are_never_written_as_measured_ones(run, tmp_path):
    sizes = np.arange(len(biaxial().ids)) / 100
    write_csv(tmp_path / "out.csv", run.with_estimate([sizes], "over mean"), "contacts", Runner())
    written = columns_in(tmp_path / "out.csv")
    np.testing.assert_allclose(written["estimated_force_over_mean"], sizes, rtol=1e-6)
    assert not any(name.startswith(("fn", "ft")) for name in written)
