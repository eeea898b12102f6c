import numpy as np
import pytest

from core.errors import InputError
from core.study.modelling import Modelling
from core.tables.building import build_dataset
from core.tables.folding.finding import suggest_curves
from core.tables.making import make_table
from core.tables.reading.files import file_sources, read_table
from core.tables.roles.guessing import guess_choices
from core.tables.table import ReadOptions
from core.tables.updating import load, load_finding_curves, reload_table, source_changed
from tests.core.curves.tables import (
    HEADERS,
    long_rows,
    settings,
    stress,
    there_and_back,
    with_peaks,
    with_unloading,
    write,
)

X = np.linspace(0, 8, 17)


def own_grid(run):
    return np.sort(np.random.default_rng(run).uniform(0, 8, 12 + run))


def shuffled(rows):
    return [rows[index] for index in np.random.default_rng(0).permutation(len(rows))]


LAYOUTS = {
    "plain": (HEADERS, long_rows()),
    "own grids": (HEADERS, long_rows(grid=own_grid)),
    "stopping early": (HEADERS, long_rows(grid=lambda run: X[: 17 - run % 3 * 4])),
    "logarithmic": (HEADERS, long_rows(grid=lambda run: np.geomspace(1e-3, 8, 9))),
    "falling": (HEADERS, long_rows(grid=lambda run: X[::-1])),
    "sorted by x": (HEADERS, sorted(long_rows(), key=lambda row: row[3])),
    "shuffled": (HEADERS, shuffled(long_rows())),
    "shuffled own grids": (HEADERS, shuffled(long_rows(grid=own_grid))),
    "no run column": (HEADERS[1:], [row[1:] for row in long_rows(grid=own_grid)]),
    "x first": ([HEADERS[3], *HEADERS[1:3], HEADERS[4]], [[row[3], *row[1:3], row[4]] for row in long_rows()]),
    "inputs typed once": (HEADERS, [row if not row[3] else ["", "", "", *row[3:]] for row in long_rows()]),
    "a step count": ([*HEADERS[:3], "step", *HEADERS[3:]], [[*r[:3], int(500 * r[3]), *r[3:]] for r in long_rows()]),
    "a number beside": with_peaks(long_rows()),
}


def opened(*paths, along=None):
    sources = file_sources(paths)
    return Modelling(
        *(load(sources, ReadOptions(along=along)) if along else load_finding_curves(sources, ReadOptions()))
    )


def is_the_test(modelling, count=12, header="stress [kPa]", formula=stress):
    runs = modelling.curve_runs(header)
    assert modelling.curve_targets == (header,)
    assert [each.name for each in runs.inputs] == ["friction", "load"] and len(runs.curves) == count
    for (friction, load_), curve in zip(runs.x, runs.curves, strict=True):
        assert curve.y == pytest.approx(formula(friction, load_, curve.x))
    return runs


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_long_table_is_found_however_it_is_laid_out(tmp_path, layout):
    modelling = opened(write(tmp_path / "t.csv", *LAYOUTS[layout]))
    runs = is_the_test(modelling)
    assert sum(len(curve.x) for curve in runs.curves) == len(LAYOUTS[layout][1])
    assert all(len(set(np.sign(np.diff(curve.x)))) == 1 for curve in runs.curves)
    assert modelling.targets == (("peak stress [kPa]",) if layout == "a number beside" else ())


@pytest.mark.parametrize("names", [HEADERS, ["k", "a", "b", "c", "d"]])
@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(
    "rows",
    [
        long_rows(),
        long_rows(grid=own_grid),
        long_rows(grid=lambda run: np.array([1.0, 2, 4, 8])),
        shuffled(long_rows()),
        sorted(long_rows(), key=lambda row: row[3]),
        long_rows(grid=there_and_back, formula=with_unloading),
    ],
)
def test_read_as_plain_rows_no_run_lies_on_both_sides_of_a_fold(names, numbered, rows):
    columns = dict(zip(names, np.array(rows).T, strict=True))
    table = make_table("t", dict(list(columns.items())[not numbered :]))
    groups = build_dataset(table, guess_choices(table, names[-1:]), names[-1]).groups
    assert len(set(zip(groups, columns[names[0]], strict=True))) == 12 <= len(set(groups))


@pytest.mark.parametrize("seed", range(6))
def test_independent_runs_are_no_curves(tmp_path, seed):
    random = np.random.default_rng(seed)
    material, speed = np.sort(random.integers(0, 2 + seed, 90)), random.choice([10, 20, 30], 90)
    time, fill = random.uniform(1, 60, 90).round(seed % 2), random.random(90)
    rows = zip(["m" + "abcdefgh"[m] for m in material], speed, time, fill, time * 0.1 + fill + material, strict=True)
    table = read_table(write(tmp_path / "t.csv", ["material", "speed", "time [s]", "fill", "index"], rows))
    assert suggest_curves(table) is None


def test_loading_and_unloading_stay_one_run_in_their_order(tmp_path):
    rows = long_rows(grid=there_and_back, formula=with_unloading)
    staged = [[*row, "loading" if index % 21 < 13 else "unloading"] for index, row in enumerate(rows)]
    modelling = opened(write(tmp_path / "t.csv", [*HEADERS, "stage"], staged))
    assert is_the_test(modelling, formula=with_unloading).curves[5].x == pytest.approx(there_and_back(5))


def test_replicates_without_a_number_are_runs_that_stay_together(tmp_path):
    rows = [row[1:] for run in range(12) for row in long_rows()[17 * run : 17 * run + 17] * 2]
    runs = is_the_test(opened(write(tmp_path / "t.csv", HEADERS[1:], rows), along="strain"), 24)
    assert runs.groups.tolist() == [run // 2 for run in range(24)]


@pytest.mark.parametrize(
    ("pattern", "y", "x"),
    [
        ("stress at {} % [kPa]", "stress [kPa]", "x [%]"),
        ("stress_{}", "stress", "x"),
        ("q (t={})", "q", "t"),
        ("{}", "y", "x"),
        ("{} s", "y", "x [s]"),
    ],
)
def test_a_wide_table_has_x_in_its_headers(tmp_path, pattern, y, x):
    rows = [[friction, load_, *stress(friction, load_, X)] for friction, load_ in settings(12)]
    rows[3][-5:] = [""] * 5
    headers = [*HEADERS[1:3], *(pattern.format(f"{value:g}") for value in X)]
    runs = is_the_test(opened(write(tmp_path / "t.csv", headers, rows)), header=y)
    assert runs.along.header == x and len(runs.curves[3].x) == 12


def test_a_spectrum_before_a_result_stays_inputs_but_is_asked_about(tmp_path):
    rows = [[friction, *stress(friction, load_, X), load_] for friction, load_ in settings(12)]
    modelling = opened(write(tmp_path / "t.csv", ["fill", *(f"{900 + n} nm" for n in range(17)), "moisture"], rows))
    assert not modelling.table.curves and not suggest_curves(modelling.table).sure


def run_files(folder, name):
    paths = []
    for run, (friction, load_) in enumerate(settings(12), 1):
        points = zip(own_grid(run), stress(friction, load_, own_grid(run)), strict=True)
        paths.append(write(folder / name.format(run), HEADERS[3:], points))
    return paths


def test_a_table_may_name_a_file_for_each_run(tmp_path):
    files = run_files(tmp_path, "out/run{}.csv")
    rows = [[*setting, f"out\\run{run}.csv"] for run, setting in enumerate(settings(12), 1)]
    files[0].unlink()
    modelling = opened(write(tmp_path / "runs.csv", [*HEADERS[1:3], "file"], rows), along="strain")
    is_the_test(modelling, 11)
    assert "run1.csv" in modelling.table.notes[0] and files[1] in modelling.files
    assert not source_changed(modelling.table)
    files[1].write_text("".join(files[1].read_text().splitlines(keepends=True)[:6]))
    assert source_changed(modelling.table)
    assert len(is_the_test(Modelling(*reload_table(modelling.table, modelling.choices)), 11).curves[0].x) == 5


@pytest.mark.parametrize("name", ["../other.csv", "C:\\data\\other.csv"])
def test_a_table_reads_no_file_outside_its_folder(tmp_path, name):
    table = write(tmp_path / "runs.csv", ["a", "file"], [[1, name], [2, "b.csv"], [3, "c.csv"]])
    with pytest.raises(InputError, match="outside the folder"):
        opened(table, along="x")


@pytest.mark.parametrize("name", ["test_{:03}.csv", "run {}/curves.csv"])
def test_files_opened_with_their_table_are_matched_by_number(tmp_path, name):
    table = write(tmp_path / "runs.csv", HEADERS[:3], [[run, *each] for run, each in enumerate(settings(12), 1)])
    files = run_files(tmp_path, name)[::-1]
    modelling = opened(*files[:4], table, *files[4:])
    is_the_test(modelling)
    is_the_test(Modelling(*reload_table(modelling.table, modelling.choices)))


def test_a_failed_run_and_an_unreadable_point_are_left_out(tmp_path):
    rows = [[*row, "crashed" if row[0] == 2 else "ok"] for row in long_rows()]
    rows[3][4] = "12..5"
    modelling = opened(write(tmp_path / "t.csv", [*HEADERS, "status"], rows), along="strain")
    assert len(is_the_test(modelling, 11).curves[0].x) == 16 and "'12..5' in row 4" in modelling.table.notes[-1]


@pytest.mark.parametrize(
    ("along", "words"), [("strain", "tells one run from another"), ("nothing", "no column 'nothing'")]
)
def test_a_wrong_x_is_refused(tmp_path, along, words):
    with pytest.raises(InputError, match=words):
        opened(write(tmp_path / "t.csv", HEADERS, long_rows()[::18]), along=along)
