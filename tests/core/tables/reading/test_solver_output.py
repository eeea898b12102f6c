import numpy as np
import pytest

from core.errors import InputError
from core.tables.reading.files import pasted_source, read_sources, read_table
from core.tables.reading.thermo import thermo_tables
from core.tables.table import ReadOptions
from core.tables.units import split_header
from tests.core.tables.support import content

MEMORY = "Per MPI rank memory allocation (min/avg/max) = 3 | 3 | 3 Mbytes\n"
END = "Loop time of 1 on 1 procs for 10 steps with 32 atoms\n"
COMSOL = "% Model:   a.mph\n% Version:   COMSOL 6.2.0.290\n% Table:   Table 1\n"


def read(text, **options):
    return read_sources([pasted_source(text)], ReadOptions(**options))


def test_a_liggghts_log_gives_its_thermo_table(faults):
    table = read_table(faults / "log.liggghts")
    assert table.headers == ("Step", "Atoms", "KinEng", "Volume")
    assert table.column("Step").numbers.tolist() == list(range(0, 10_001, 1000))
    assert not table.notes


def test_runs_with_the_same_columns_are_appended_and_others_named(faults):
    table = read_table(faults / "log.lammps")
    assert table.column("Step").numbers.tolist() == [0, 5, 10, 15]
    line = thermo_tables((faults / "log.lammps").read_text())[1].lines[0]
    assert f"make {line} the header line" in table.notes[1]
    multi = read_table(faults / "log.lammps", ReadOptions(header_row=line))
    assert multi.column("Press").numbers.tolist() == [-2.718, -1.2043]
    with pytest.raises(InputError, match="No thermo table starts on line 2"):
        read_table(faults / "log.lammps", ReadOptions(header_row=2))


def test_printed_numbers_and_a_line_cut_short_are_no_rows():
    (thermo,) = thermo_tables(f"{MEMORY}Time c_p[1] \r\n   0   1.5 \r\n7 7\r\n   1   -nan \r\n   2   3.")
    assert thermo.headers == ("Time", "c_p[1]")
    np.testing.assert_equal(thermo.values, [[0, 1.5], [1, np.nan]])
    assert not thermo.finished


def test_a_loop_of_runs_at_one_step_keeps_every_row():
    table = read("".join(f"{MEMORY}Step v v\n  0  {n} inf\n{END}" for n in range(3)))
    assert table.headers == ("Step", "v", "v #2")
    assert table.column("v").numbers.tolist() == [0, 1, 2]


def test_thermo_output_as_yaml():
    text = f"{MEMORY}---\nkeywords: ['Step', 'c_p[1]', ]\ndata:\n  - [0, 1.5, ]\n  - [5, 2.5, ]\n...\n{END}"
    (thermo,) = thermo_tables(text)
    assert (thermo.headers, thermo.values.tolist()) == (("Step", "c_p[1]"), [[0, 1.5], [5, 2.5]])


def test_a_log_without_a_run_says_so():
    with pytest.raises(InputError, match="no run in it"):
        read("LAMMPS (29 Sep 2021)\nunits si\nERROR: Unknown command\n")


@pytest.mark.parametrize("name", ["comsol_table.txt", "comsol_table.csv"])
def test_comsol_tables(faults, name):
    table = read_table(faults / name)
    assert [(c.name, c.unit) for c in table.columns] == [("h", "mm"), ("Q", "W"), ("Temperature", "K")]
    assert (table.row_count, table.columns[2].numbers[-1]) == (16, 396)


@pytest.mark.parametrize(
    "body",
    [
        "% t (s)  Stress (Pa), Point: 1 Wall heat (W)\n1        2.5                   3\n",
        "% t (s),Stress (Pa), Point: 1,Wall heat (W)\n1,2.5,3\n",
        '% t (s),"Stress (Pa), Point: 1",Wall heat (W)\r\n1,2.5,3\r\n',
        "% t (s)\tStress (Pa), Point: 1\tWall heat (W)\n1\t2.5\t3\n",
    ],
)
def test_comsol_names_with_commas_and_spaces(body):
    table = read(COMSOL + body)
    assert table.headers == ("t (s)", "Stress (Pa), Point: 1", "Wall heat (W)")
    assert [column.numbers[0] for column in table.columns] == [1, 2.5, 3]


def test_a_name_may_begin_with_a_per_cent_sign():
    assert read("% fines,speed\n1,2\n3,4\n").headers == ("% fines", "speed")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_ansys_columns_get_their_names(faults, delimiter):
    table = read((faults / "ansys_points.csv").read_text().replace(",", delimiter))
    assert table.headers == ("Name", "width [mm]", "thickness [mm]", "Equivalent Stress Maximum [MPa]")
    assert table.row_count == 20


def test_other_peoples_solver_output(shared):
    log = read_table(shared / "public/solver-output/log.liggghts")
    assert np.unique(log.column("Step").numbers).tolist() == list(range(0, 250_001, 1000))
    points = read_table(shared / "public/solver-output/ansys_export.csv")
    assert points.column("beam_length [mm]").numbers.tolist() == [17]


@pytest.mark.parametrize(
    "name",
    ["d (0.5)", "d(0,9)", "D [4, 3]", "D[3,2]", "Dv (50)", "d (v,0.5)", "x (10%)", "c_p[1]", "hardness (24h)"],
)
def test_numbers_in_brackets_are_no_unit(name):
    assert split_header(name) == (name, "")
    assert split_header(f"{name} [µm]") == (name, "µm")


@pytest.mark.parametrize("unit", ["1/s", "1000 kg", "10^3 Pa", "1"])
def test_a_unit_may_begin_with_a_number(unit):
    assert split_header(f"rate [{unit}]") == ("rate", unit)


@pytest.mark.parametrize("name", ["log.liggghts", "comsol_table.txt", "comsol_table.csv", "ansys_points.csv"])
@pytest.mark.parametrize(("title", "end"), [("", "\r"), ("", "\r\n"), ("Drum trials\n\n", "\n")])
def test_line_ends_and_titles_change_nothing(faults, name, title, end):
    text = (faults / name).read_text()
    assert content(read(title + text.replace("\n", end))) == content(read(text))
