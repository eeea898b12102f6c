"""Files as PeGS, image analysis programs and ParaView write them."""

import numpy as np
import pytest

from core.contacts.reading.assembly.frame import Geometry
from core.contacts.reading.assembly.pixels import parse_pixel_size
from core.contacts.reading.formats.detection import is_dump
from core.errors import InputError
from tests.core.contacts.samples import (
    assert_is_biaxial,
    biaxial,
    only_run,
    rows_text,
    run_with,
    unpacked,
    write_csv,
)

PIXEL = 5e-5


def torques():
    """The tangential force of each contact, positive where it turns its discs anticlockwise."""
    arms, forces = -biaxial().normals, biaxial().tangential
    return arms[:, 0] * forces[:, 1] - arms[:, 1] * forces[:, 0]


def write_pegs(folder, tracked=True):
    """The example as a photograph: y runs down, and each side of a contact errs the opposite way."""
    sample, ones = biaxial(), np.ones(len(biaxial().ids))
    discs = np.column_stack([sample.centres * [1, -1] / PIXEL + [0, 9000], sample.radii / PIXEL, 0 * sample.radii])
    errors = np.random.default_rng(0).normal(0, sample.normal.std() / 2, (len(ones), 2))
    forces = np.column_stack([-torques(), sample.normal])
    pairs = np.vstack([np.c_[ones, sample.ids, forces + errors], np.c_[ones, sample.ids[:, ::-1], forces - errors]])
    files = {
        "Adjacency_list.txt": pairs,
        "adjacency/IMG_07_Adjacency.txt": pairs,
        "particles/IMG_07_centers.txt": discs,
    }
    if tracked:
        files["particle_positions.txt"] = np.c_[np.ones(len(discs)), sample.numbers, discs]
    for name, rows in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(rows_text(rows, ","))
    return Geometry(period=tuple(sample.size / PIXEL), pixel_size=PIXEL, flip_y=True)


@pytest.mark.parametrize("tracked", [True, False])
def test_a_pegs_folder_gives_the_solvers_stress(tmp_path, tracked):
    run = run_with(write_pegs(tmp_path, tracked), tmp_path)
    assert_is_biaxial(run)
    assert run.in_si_units and is_dump(tmp_path / "Adjacency_list.txt")
    np.testing.assert_allclose(run.frames[0].contacts.tangential_forces, biaxial().tangential, atol=0.5)
    # The errors have a quarter of the forces' variance.
    agreement = next(note for note in run.notes if "averaged" in note)
    assert float(agreement.split()[-1][:-1]) == pytest.approx(0.75 / 1.25, abs=0.05)


def test_pegs_files_that_a_spreadsheet_has_saved(tmp_path):
    geometry, paths = write_pegs(tmp_path), [tmp_path / "Adjacency_list.txt", tmp_path / "particle_positions.txt"]
    for path in paths:
        path.write_text(path.read_text().replace(",", "\t").replace(".", ","))
    assert_is_biaxial(run_with(geometry, *paths))


def test_scale_and_flip_make_another_run(tmp_path):
    period = write_pegs(tmp_path).period
    choices = ({}, {"flip_y": True}, {"pixel_size": 1e-3})
    plain, flipped, scaled = (run_with(Geometry(period=period, **choice), tmp_path) for choice in choices)
    assert len({plain.key, flipped.key, scaled.key}) == 3
    np.testing.assert_allclose(flipped.measures.stress[0], plain.measures.stress[0] * [[1, -1], [-1, 1]], rtol=1e-4)
    np.testing.assert_allclose(scaled.measures.stress, plain.measures.stress * 1e3, rtol=1e-4)


def test_real_pegs_output(shared):
    run = only_run(shared / "public" / "photoelastic" / "pegs_square" / "Adjacency_list.txt")
    assert (run.measures.contacts[0], run.measures.wall_contacts[0]) == (750, 52)
    assert any("744" in note and "R = 0.18" in note for note in run.notes)


@pytest.mark.parametrize("sense", [1, -1])
def test_a_signed_tangential_force_takes_the_sense_that_balances(tmp_path, sense):
    sample = biaxial()
    write_csv(tmp_path / "pairs.csv", "id1,id2,fn,ft", sample.ids, sample.normal, sense * torques())
    write_csv(tmp_path / "discs.csv", "id,x,y,r", sample.numbers, sample.centres, sample.radii)
    assert_is_biaxial(run_with(Geometry(period=tuple(sample.size)), tmp_path))


@pytest.mark.parametrize(
    ("header", "size", "metres"),
    [
        ("index,BaryCenterX (µm),BaryCenterY (µm),BaryCenterZ (µm),Volume3d (µm^3)", "volume", 1e-6),
        ("index,BaryCenterX,BaryCenterY,BaryCenterZ,EqDiameter", "diameter", 1),
        ("Label,Centroid.X,Centroid.Y,Centroid.Z,Volume", "volume", 1),
        ("label,centroid-2,centroid-1,centroid-0,area", "volume", 1),
        ("label,centroid-2,centroid-1,centroid-0,equivalent_diameter_area", "diameter", 1),
        ("Row,Centroid_1,Centroid_2,Centroid_3,EquivDiameter", "diameter", 1),
        ("id,x [mm],y [mm],z [mm],volume", "volume", 1e-3),
        ("id,x,y,z,Volume (mm³)", "volume", 1e-3),
        ('"id","Points:0","Points:1","Points:2","radii"', "radius", 1),
        ("Point ID,Points_0,Points_1,Points_2,radius", "radius", 1),
    ],
)
def test_tables_of_spheres(tmp_path, header, size, metres):
    spheres = np.loadtxt(unpacked("yade/tab", tmp_path) / "spheres.txt")[:, :5]
    centres, radii = spheres[:, 1:4], spheres[:, 4]
    sizes = {"radius": radii, "diameter": 2 * radii, "volume": 4 / 3 * np.pi * radii**3}[size]
    path = write_csv(tmp_path / "scan.csv", header, spheres[:, 0], centres, sizes)
    run = only_run(path)
    np.testing.assert_allclose(run.frames[0].particles.centres, centres * metres, rtol=1e-5)
    np.testing.assert_allclose(run.frames[0].particles.radii, radii * metres, rtol=1e-5)
    assert run.measures.contacts[0] == pytest.approx(1040, rel=0.01) and is_dump(path)


@pytest.mark.parametrize("header", ["X,Y,Area", "centroid-1,centroid-0,area", "Centroid_1,Centroid_2,Area"])
def test_tables_of_discs_by_area(tmp_path, header):
    sample = biaxial()
    write_csv(tmp_path / "discs.csv", header, sample.centres, np.pi * sample.radii**2)
    run = run_with(Geometry(period=tuple(sample.size)), tmp_path)
    np.testing.assert_allclose(run.frames[0].particles.centres, sample.centres, rtol=1e-5)
    assert run.measures.contacts[0] == pytest.approx(len(sample.ids), rel=0.005)


def test_contacts_from_paraview(tmp_path):
    sample, flat = biaxial(), 0 * biaxial().normal
    header = '"id1","id2","force:0","force:1","force:2"'
    write_csv(tmp_path / "pairs.csv", header, sample.ids, sample.forces, flat)
    header = '"id","radius","Points:0","Points:1","Points:2"'
    write_csv(tmp_path / "discs.csv", header, sample.numbers, sample.radii, sample.centres, 0 * sample.radii)
    assert_is_biaxial(run_with(Geometry(period=tuple(sample.size)), tmp_path))


@pytest.mark.parametrize(
    ("header", "factor", "cause"), [("x,y,radius", 2, "not diameters"), ("x [px],y [px],r [mm]", 1, "in px and in mm")]
)
def test_sizes_that_do_not_suit_the_centres_are_refused(tmp_path, header, factor, cause):
    with pytest.raises(InputError, match=cause):
        only_run(write_csv(tmp_path / "discs.csv", header, biaxial().centres, factor * biaxial().radii))


def test_a_pixel_size_needs_its_unit():
    assert [parse_pixel_size(text) for text in ("0.05mm", "50 µm", "5e-5 m/px")] == pytest.approx([PIXEL] * 3)
    for text in ("0.05", "-1 mm", "0 mm", "3 px", "mm", "20 px/mm"):
        with pytest.raises(InputError, match="with its unit"):
            parse_pixel_size(text)
