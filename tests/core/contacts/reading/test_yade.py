"""YADE's own figures for its sample: 1,040 contacts and 232 at walls, and a mean normal force of 190.7."""

import gzip
import shutil

import numpy as np
import pytest

from core.contacts.reading.formats import vtk_xml
from core.contacts.reading.formats.blocks import Log
from core.errors import InputError
from tests.core.contacts.samples import DUMPS, assert_is_biaxial, biaxial, only_run, unpacked, write_csv

RECORDED = DUMPS / "yade" / "rec"


def assert_is_the_sample(run, walls=232):
    measures = run.measures
    assert (measures.contacts[-1], measures.wall_contacts[-1]) == (1040, walls)
    assert measures.mean_normal_force[-1] == pytest.approx(190.7, abs=0.01)


@pytest.mark.parametrize("name", ["vtk", "cps", "tab", "rec"])
def test_each_export_gives_the_sample(tmp_path, name):
    run = only_run(unpacked(f"yade/{name}", tmp_path))
    assert_is_the_sample(run, walls=0 if name == "rec" else 232)
    assert run.measures.coordination_number[0] == pytest.approx(4.16)
    assert run.measures.mean_total_force[0] == pytest.approx(194.41, abs=0.01)
    assert run.measures.mean_stress[0] == pytest.approx(10_000, rel=0.005)


@pytest.mark.parametrize("name", ["vtk", "cps", "tab"])
def test_walls_are_told_without_the_spheres(tmp_path, name):
    next(unpacked(f"yade/{name}", tmp_path).glob("*spheres*")).unlink()
    assert_is_the_sample(only_run(tmp_path))


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("layout", ["vectors", "sizes", "mixed sides"])
def test_walls_in_a_table_of_ids_and_forces(tmp_path, layout, has_ids):
    rows = np.loadtxt(unpacked("yade/tab", tmp_path) / "contacts.csv", delimiter=",", skiprows=1)
    ids, forces = rows[:, :2], rows[:, 8:]
    if layout == "mixed sides":
        ids[::2], forces[::2] = ids[::2, ::-1].copy(), -forces[::2]
    names = "fn" if layout == "sizes" else "fnx,fny,fnz,ftx,fty,ftz"
    forces = np.linalg.norm(forces[:, :3], axis=1) if layout == "sizes" else forces
    write_csv(tmp_path / "contacts.csv", f"id1,id2,{names}", ids, forces)
    if not has_ids:
        write_csv(tmp_path / "spheres.txt", "x,y,z,r", np.loadtxt(tmp_path / "spheres.txt")[:, 1:5])
    run = only_run(tmp_path)
    assert_is_the_sample(run)
    assert run.measures.mean_stress[0] == pytest.approx(10_000, rel=0.005)


@pytest.mark.parametrize("twice", [False, True])
def test_lines_to_periodic_images_are_no_walls(tmp_path, twice):
    sample = biaxial()
    starts, ends = sample.centres[sample.first], sample.centres[sample.second]
    rows = np.hstack([starts, starts - sample.branches, sample.forces])
    if twice:
        crossing = np.abs(starts - ends - sample.branches).max(axis=1) > sample.radii.mean()
        rows = np.vstack([rows, np.hstack([ends + sample.branches, ends, sample.forces])[crossing]])
    write_csv(tmp_path / "lines.csv", "x1,y1,x2,y2,fx,fy", rows)
    write_csv(tmp_path / "discs.csv", "x,y,r", sample.centres, sample.radii)
    assert_is_biaxial(only_run(tmp_path))


def test_contact_points_across_a_periodic_edge_are_no_walls(tmp_path):
    sample = biaxial()
    points = sample.centres[sample.first] - sample.normals * sample.radii[sample.first, None]
    write_csv(tmp_path / "points.csv", "px,py,nx,ny,fn", points, sample.normals, sample.normal)
    write_csv(tmp_path / "discs.csv", "x,y,r", sample.centres, sample.radii)
    assert only_run(tmp_path).measures.contacts[0] == len(points)


@pytest.mark.parametrize("name", ["raw_zlib", "appended_lzma_big_endian", "base64", "lines_base64_zlib"])
def test_every_encoding_gives_what_ascii_does(name):
    plain = RECORDED / ("r-intrs.5000.vtp.gz" if "lines" in name else "r-spheres.5000.vtu.gz")
    (packed,), (expected,) = (vtk_xml.blocks(path, Log()) for path in (DUMPS / "packed" / f"{name}.vtu.gz", plain))
    assert packed.names == expected.names
    np.testing.assert_allclose(packed.columns, expected.columns, rtol=1e-6)


@pytest.mark.parametrize("name", ["raw_zlib", "appended_lzma_big_endian", "base64"])
def test_a_damaged_file_is_read_or_refused_in_words(tmp_path, name):
    text, random = gzip.decompress((DUMPS / "packed" / f"{name}.vtu.gz").read_bytes()), np.random.default_rng(0)
    refused = 0
    for start in random.integers(0, [1500] * 30 + [len(text)] * 30):
        (tmp_path / "a.vtu").write_bytes(text[:start] + text[start + random.integers(1, 40) :])
        try:
            assert next(vtk_xml.blocks(tmp_path / "a.vtu", Log())).rows == 500
        except InputError:
            refused += 1
    assert refused > 20


def test_a_recording_with_an_empty_frame_and_a_mesh(tmp_path):
    unpacked("yade/rec", tmp_path)
    shutil.copy(tmp_path / "r-spheres.5000.vtu", tmp_path / "r-spheres.0.vtu")
    piece = '<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="0" {}</Piece></PolyData></VTKFile>'
    empty = 'NumberOfLines="0"><CellData><DataArray type="Float64" Name="forceN" format="ascii"/></CellData>'
    (tmp_path / "r-intrs.0.vtp").write_text(piece.format(empty))
    (tmp_path / "r-facets.0.vtp").write_text(piece.format('NumberOfPolys="2">'))
    assert only_run(tmp_path).measures.contacts.tolist() == [0, 1040]
