"""Tables, MercuryDPM, VTK, YADE and EDEM."""

import re
from dataclasses import replace

import numpy as np
import pytest
import xlsxwriter

from core.contacts.measures import measure
from core.contacts.reading.assembly.frame import Geometry
from core.contacts.reading.formats.detection import is_dump
from core.contacts.reading.loading import read_run
from core.contacts.reading.survey import survey_runs
from core.contacts.region import Region, bounds
from core.contacts.roses import RoseSettings, available_settings, make_rose
from core.errors import InputError
from core.workers.tasks import Runner
from resources import RESOURCES
from tests.core.contacts.samples import assert_is_biaxial, biaxial, in_3d, only_run, rows_text, write_csv, write_run


def periodic_run(*paths):
    (survey,) = survey_runs(paths)
    return read_run(replace(survey, geometry=Geometry(period=tuple(biaxial().size))).settled(), Runner())


def write_balls(folder):
    sample = biaxial()
    names = "ball id,pos_x [mm],POS_Y [MM],radius [µm]"
    return write_csv(folder / "balls.csv", names, sample.numbers, sample.centres * 1e3, sample.radii * 1e6)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("layout", ["total", "vectors", "scalar", "tension", "normals"])
def test_a_table_in_any_sign_convention(tmp_path, layout, sign):
    sample = biaxial()
    names, *columns = {
        "total": ("Force X [kN],Force Y [kN]", sign * sample.forces / 1e3),
        "vectors": (
            "normalForce_x,normalForce_y,shearForce_x,shearForce_y",
            sign * sample.pushes,
            sign * sample.tangential,
        ),
        "scalar": ("fn,ftx,fty", sample.normal, sign * sample.tangential),
        "tension": ("forceN,fs_x,fs_y", -sample.normal, sign * sample.tangential),
        "normals": ("nx,ny,fn,ftx,fty", -sample.normals, sample.normal, sign * sample.tangential),
    }[layout]
    contacts = write_csv(tmp_path / "export.csv", f"end1,end2,{names}", sample.ids, *columns)
    assert is_dump(contacts) and is_dump(write_balls(tmp_path))
    run = periodic_run(tmp_path)
    assert run.in_si_units
    assert_is_biaxial(run)


@pytest.mark.parametrize("first_id", [0, 1])
def test_particles_without_ids_count_from_0_or_1(tmp_path, first_id):
    sample = biaxial()
    write_csv(tmp_path / "p.csv", "x,y,r", sample.centres, sample.radii)
    write_csv(tmp_path / "c.csv", "i,j,fx,fy", sample.ids - 1 + first_id, sample.forces)
    assert_is_biaxial(periodic_run(tmp_path))


def test_a_periodic_table_asks_for_its_period(tmp_path):
    write_balls(tmp_path)
    write_csv(tmp_path / "c.csv", "id1,id2,fx,fy", biaxial().ids, biaxial().forces)
    with pytest.raises(InputError, match="Give the cell's length"):
        only_run(tmp_path)


@pytest.mark.parametrize("listed", [True, False])
def test_one_period_is_refused_for_a_cell_that_changes(tmp_path, listed):
    sample = biaxial()
    for step, stretch in enumerate((1.03, 1)):
        write_csv(
            tmp_path / f"p{step}.csv", "id,x,y,r", sample.numbers, sample.centres * stretch, sample.radii * stretch
        )
        if listed:
            write_csv(tmp_path / f"c{step}.csv", "id1,id2,fx,fy", sample.ids, sample.forces)
    with pytest.raises(InputError, match="step 0: the particles on opposite sides do not meet"):
        periodic_run(tmp_path)


def test_unknown_names_are_asked_about(tmp_path):
    sample = biaxial()
    (survey,) = survey_runs([write_csv(tmp_path / "c.csv", "nx,ny,Force", sample.normals, sample.normal)])
    assert "'Force' may be a force" in survey.doubts[0]
    run = read_run(survey.with_meaning("contacts", 2, "fn"), Runner())
    assert run.measures.mean_normal_force[0] == pytest.approx(sample.normal.mean())


def test_a_scan_with_a_column_of_frames_and_a_gap(tmp_path):
    rows = [[2, 0, 0, 1], [2, 1.01, 0, 1], [2, 0, 0.99, 1], [1, 0, 0, 1], [1, 0, 2, 1], [1, 2, 0, 1]]
    (survey,) = survey_runs([write_csv(tmp_path / "ct.csv", "scan,x [mm],y [mm],diameter", rows)])
    assert read_run(survey, Runner()).measures.contacts.tolist() == [0, 1]
    assert read_run(replace(survey, geometry=Geometry(gap=0.02)), Runner()).measures.contacts.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 0, 0, 1], [1, 1, 1, 1]], "id 1 stands twice"),
        ([[1, 0, np.nan, 1], [2, 1, np.nan, 1]], "'y' in p.csv holds no numbers"),
        ([[1, 0, 0, 1], [2, 1, 1, 0]], "row 2 has no radius"),
    ],
)
def test_unsound_particles_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        only_run(write_csv(tmp_path / "p.csv", "id,x,y,radius", rows))


@pytest.mark.parametrize(
    ("table", "strain"),
    [("step,axial strain [%]\n-10,1\n10,3\n", 0.02), ("strain\n0.07\n", 0.07), ("step,strain\n5,1\n6,2\n", np.nan)],
)
def test_strains_come_from_a_history_table(tmp_path, table, strain):
    sample = biaxial()
    (write_run(tmp_path, sample.ids, sample.pushes) / "history.csv").write_text(table)
    assert only_run(tmp_path).frames[0].strain == pytest.approx(strain, nan_ok=True)


def test_mercury_lists_pairs_twice_and_reverses_walls(tmp_path):
    """Two discs stand on the floor of a unit cell, one on the other, and the upper is pushed sideways."""
    header = "# {} 1\n# 0 0 0 1 1 1\n# 0.25 0.3 0 0 0 0\n"
    (tmp_path / "a.fstat").write_text(
        header.format(0)
        + header.format(0.100008)
        + "0.100008 1 0 0.5 0.5 0 0.05 0 10 2 0 1 0 1 0 0\n"
        + "0.100008 0 1 0.5 0.5 0 0.05 0 10 2 0 -1 0 -1 0 0\n"
        + "0.100008 0 -1 0.5 0 0 0 0 10 0 0 -1 0 0 0 0\n"
        + header.format(0.2)
        + "0.2 1 0 0.5"
    )
    discs = "0.5 0.25 0 0 0.25 0 3 0\n0.5 0.75 0 0 0.3 0 0 0\n"
    (tmp_path / "a.data").write_text("0 0 0 0 1 1\n" + "".join(f"2 {t} 0 0 1 1\n{discs}" for t in (0.05, 0.10000812)))
    run = only_run(tmp_path)
    measures, frame = run.measures, run.frames[1]
    assert (measures.contacts.tolist(), measures.wall_contacts.tolist()) == ([0, 1], [0, 1])
    assert frame.contacts.forces.tolist() == [[2, 10], [0, 10]]
    assert measures.stress[1, 1, 1] == pytest.approx(10 * 0.5 + 10 * 0.25)
    assert frame.particles.spins.tolist() == [-3, 0]


def test_vtk_lines_with_forces_on_the_second_particle(tmp_path):
    sample, count = biaxial(), len(biaxial().ids)
    starts = sample.centres[sample.first]
    points = np.hstack([in_3d(starts), in_3d(starts - sample.branches)])
    lines = np.column_stack([np.full(count, 2), np.arange(2 * count).reshape(-1, 2)])
    (tmp_path / "a-intrs-7.vtk").write_text(
        "# vtk DataFile Version 3.0.\ncomment\nASCII\n\nDATASET POLYDATA\n"
        f"POINTS {2 * count} double\n{rows_text(points)}"
        f"LINES {count} {3 * count}\n{rows_text(lines)}\nCELL_DATA {count}\nSCALARS kn double 1\nLOOKUP_TABLE default\n"
        f"{rows_text(np.ones(count))}VECTORS normalForce double\n{rows_text(in_3d(-sample.pushes))}"
        f"FIELD FieldData 1\nshearForce 3 {count} double\n{rows_text(in_3d(-sample.tangential))}"
    )
    (frame,) = only_run(tmp_path).frames
    assert frame.step == 7
    np.testing.assert_allclose(frame.contacts.forces, sample.forces, atol=0.5)


def test_yade_spheres(tmp_path):
    (tmp_path / "spheres").write_text(
        "#format id_x_y_z_r_matId\n5\t0\t0\t0\t1\t0\n6\t1\t1\t1\t1\t0\n7\t5\t0\t1\t1\t0\n"
    )
    (frame,) = only_run(tmp_path / "spheres").frames
    np.testing.assert_allclose(np.abs(frame.contacts.normals), [[3**-0.5] * 3], rtol=1e-6)


def test_edem_is_transposed_and_has_its_own_units(tmp_path):
    queries = {
        "Particle Position X": ("mm", "0,2,9"), "Particle Position Z": ("mm", "0,2,9"),
        "Particle Diameter": ("m", "0.003,0.003,0.003"), "Average Particle Velocity Magnitude": ("m/s", "4"),
    }  # fmt: skip
    names = {f"Q{number:02} : {name}": query for number, (name, query) in enumerate(queries.items(), 1)}
    (tmp_path / "export").write_text(
        "QUERY DESCRIPTIONS\n\n"
        + "".join(f"{name}\nGROUP/TYPE:,All\nUNITS:,{unit}\n\n" for name, (unit, _) in names.items())
        + "EXTRACTED DATA\n\nTIME:,0\n"
        + "".join(f"{name}:,no data\n" for name in names)
        + "\nTIME:,0.5\n"
        + "".join(f"{name}:,{cells}\n" for name, (_, cells) in names.items())
    )
    run = only_run(tmp_path)
    assert (run.axes, run.measures.contacts.tolist()) == ("xz", [0, 1])
    assert run.frames[1].contacts.lengths[0] == pytest.approx(0.002 * 2**0.5)


@pytest.mark.parametrize(
    ("header", "is_scan"),
    [
        (" ,Area,Mean,Min,Max,X,Y,Perim.", True),
        ("X;Y;Diameter (mm)", True),
        ("Sample 4\r\n\r\nLabel\tBaryCenterX\tBaryCenterY\tBaryCenterZ\tVolume3d", True),
        ("X,Y,month,day,temp,wind,rain,area", False),
        ("speed,radius,wear", False),
    ],
)
def test_a_scan_is_told_from_a_table_of_runs_however_it_was_saved(tmp_path, header, is_scan):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "table.txt").write_text(f"{header}\n1,2,3\n", encoding)
        assert is_dump(tmp_path / "table.txt") == is_scan
    with xlsxwriter.Workbook(tmp_path / "table.xlsx") as book:
        book.add_worksheet().write_row(0, 0, re.split("[,;\t]", header.splitlines()[-1]))
    assert is_dump(tmp_path / "table.xlsx") == is_scan


def test_other_files_are_not_dumps(tmp_path):
    (tmp_path / "noise").write_bytes(b"\x1f\x8b" + bytes(range(200)))
    ordinary = write_csv(tmp_path / "runs.csv", "x1,x2,y1,y2", [[1, 2, 3, 4]])
    for path in (tmp_path / "noise", tmp_path / "absent", ordinary, RESOURCES / "examples" / "packing" / "packing.csv"):
        assert not is_dump(path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no dump"):
        only_run(tmp_path / "empty")


@pytest.mark.parametrize("error", [0, 0.005, 0.01, 0.02])
def test_the_default_gap_suits_the_measuring_error(tmp_path, error):
    sample, random = biaxial(), np.random.default_rng(0)
    exact = np.column_stack([sample.centres, sample.radii])
    scan = exact + random.normal(0, error * 2 * sample.radii.mean(), exact.shape)
    (survey,) = survey_runs([write_csv(tmp_path / "scan.csv", "x,y,radius", scan)])
    run = periodic_run(*survey.paths)
    found, real = (
        set(map(frozenset, zip(one.first.tolist(), one.second.tolist(), strict=True)))
        for one in (run.frames[0].contacts, sample)
    )
    assert len(found & real) > 0.93 * len(real) and len(found) < (1.16 if error else 1.001) * len(real)
    assert (survey.gap > 0) == ("measuring error" in run.notes[0]) == (error > 0)
    assert replace(survey, geometry=Geometry(gap=0.0)).gap == 0


@pytest.mark.parametrize("side", [1, -1])
def test_x_and_y_of_a_3d_force_give_their_rose_and_stress(tmp_path, side):
    sample = biaxial()
    depths = np.random.default_rng(0).uniform(0, 0.001, (2, len(sample.normal)))
    starts = sample.centres[sample.first]
    columns = starts, depths[0], starts - sample.branches, depths[1], side * sample.forces
    run = only_run(write_csv(tmp_path / "contacts.csv", "x1,y1,z1,x2,y2,z2,fx,fy", *columns))
    (frame,), whole = run.frames, Region.whole(3)
    settings = available_settings(RoseSettings(), frame)
    degrees = np.degrees(np.arctan2(*sample.branches.T[::-1])) % 180
    expected = np.histogram(degrees, 18, (0, 180), weights=np.linalg.norm(sample.forces, axis=1))[0]
    np.testing.assert_allclose(make_rose(frame, settings, (0, 1)).values, expected, rtol=0.02)
    measures = measure([frame], whole)
    moments = measures.stress[0] * whole.volume(bounds(frame))
    np.testing.assert_allclose(moments[:2, :2], sample.branches.T @ sample.forces, rtol=1e-3)
    assert np.isnan([*moments[:, 2], *measures.mean_stress, *measures.mean_normal_force]).all()


def test_what_the_table_reader_left_out_is_named(tmp_path):
    (tmp_path / "scan.csv").write_text("x,y,radius\n0,0,1\n1.9,0,1\n5,5,1\n\n\nname,mass,colour\na,1,red\nb,2,red\n")
    assert any("Another table starts on line" in note for note in only_run(tmp_path / "scan.csv").notes)


@pytest.mark.parametrize(
    ("headers", "meanings"),
    [
        (" ,Label,Area,X,Y", ("-", "-", "area", "x", "y")),
        (" ,Label,Area,XM,YM", ("-", "-", "area", "x", "y")),
        (" ,Label,Area,X,Y,XM", ("-", "-", "area", "x", "y", "-")),
        ("Mean,Grain,Area,X,Y,id", ("-", "-", "area", "x", "y", "id")),
    ],
)
def test_imagej_results_are_read_as_they_are_saved(tmp_path, headers, meanings):
    rows = [[n + 1, "sand.tif", 3.2, 2 * n, 0.5, n + 7][: len(meanings)] for n in range(4)]
    (tmp_path / "Results.csv").write_text("\n".join([headers, *(",".join(map(str, row)) for row in rows)]))
    run = only_run(tmp_path)
    assert run.origins[0].reading.meanings == meanings and len(run.frames[0].contacts) == 3
