import numpy as np
import pytest

from core.errors import InputError
from core.experiments.design.run_sheet import make_run_sheet, write_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.experiments.sheet_table import sheet_table
from core.study.codec import decode, encode, fingerprint
from core.tables.cleaning.ledger import edited_cells, edited_rows, set_aside_warning
from core.tables.editing import edit_cells, settle_set_aside, take_back
from core.tables.reading.files import file_sources
from core.tables.runs import runs_done, with_runs_to_make
from core.tables.table import ReadOptions, Table
from core.tables.updating import load, read_again, reload_table

HEAD = "speed [rpm],binder,yield"
ROWS = ["10,PVP,1.5", "20,HPC,2.5", "30,PVP,433", "40,HPC,", "40,HPC,", "50,PVP,5.5"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs.csv"


def write(path, rows, head=HEAD):
    path.write_text("\n".join([head, *rows]) + "\n")
    return file_sources([path])


def opened(path, rows=ROWS, head=HEAD):
    return load(write(path, rows, head), ReadOptions())


def texts(table, header="yield"):
    return [table.column(header).text(row) for row in range(table.row_count)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["4,33"], [4.33]),
        (["1.234"], [1.234]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "987,5"], [1234, 987.5]),
        (["1,234", "987.5"], [1234, 987.5]),
        (["12 rpm", "12 Hz", "failed", "", "1e999", " −4 "], [12, np.nan, np.nan, np.nan, np.nan, -4]),
    ],
)
def test_typed_numbers_are_read_as_in_a_file(path, typed, expected):
    table, _ = edit_cells(*opened(path), {"speed [rpm]": dict(enumerate(typed))})
    np.testing.assert_array_equal(table.columns[0].numbers[: len(typed)], expected)


def test_a_number_that_could_be_two_is_refused(path):
    with pytest.raises(InputError, match=r"1\.234 or 1234"):
        edit_cells(*opened(path), {"yield": {0: "1,234"}})


def test_edits_are_saved_reloaded_and_taken_back_with_the_same_fingerprint(path):
    table, choices = opened(path)
    before = path.read_bytes()
    edited = edit_cells(table, choices, {"yield": {3: "jammed", 2: "4,33"}, "binder": {0: "starch"}})
    edited = edit_cells(*edited, {"yield": {0: "failed"}})
    assert edited[0].column("binder").categories[0] == ("HPC", "PVP", "starch")
    assert str(list(edited_cells(edited[0]))[2]) == "Row 3, 'yield': 433 changed to 4.33."
    saved = decode(*encode(edited[0]), Table)
    assert fingerprint(reload_table(saved, edited[1])[0].columns) == fingerprint(edited[0].columns)
    assert fingerprint(take_back(saved, edited[1], edited_rows(saved))[0]) == fingerprint(table)
    assert path.read_bytes() == before


@pytest.mark.parametrize("seed", range(20))
def test_edits_follow_their_rows_through_sorting_and_new_rows(path, seed):
    random = np.random.default_rng(seed)
    rows = [
        f"{random.integers(4)},{random.choice(['PVP', 'HPC'])},{random.choice(['', '1', '2.5'])}" for _ in range(30)
    ]
    typed = {int(row): random.choice(["", "failed", f"{row}.25"]) for row in random.choice(30, 8, False)}
    edited = edit_cells(*opened(path, rows), {"yield": typed})
    more = ["9,PVP,7", "8,HPC,"]
    write(path, random.permutation(rows + more).tolist())
    table, _ = reload_table(*edited)
    expected = [row.rpartition(",")[0] + "," + typed[at] if at in typed else row for at, row in enumerate(rows)]
    found = [",".join(column.text(row) for column in table.columns) for row in range(32)]
    assert sorted(found) == sorted(expected + more)
    assert not table.set_aside


def test_a_cell_that_changed_in_the_file_counts_and_the_edit_is_kept_aside(path):
    edited = edit_cells(*opened(path), {"yield": {2: "4.33"}})
    write(path, [row.replace("433", "4.4") for row in ROWS[::-1]])
    table, choices = reload_table(*reload_table(*edited))
    assert texts(table)[3] == "4.4"
    assert "4.33 was typed for 'yield' in row 4, where the file has 4.4." in set_aside_warning(table)
    mine, _ = settle_set_aside(table, choices, use_typed=True)
    assert texts(mine)[3] == "4.33" and not mine.set_aside


@pytest.mark.parametrize("in_file", ["4.5", "4.6"])
def test_a_result_typed_here_and_in_the_file_is_not_given_to_its_replicate(path, in_file):
    edited = edit_cells(*opened(path), {"yield": {3: "4.5"}})
    write(path, [*ROWS[:3], f"40,HPC,{in_file}", *ROWS[4:]])
    table, _ = reload_table(*edited)
    assert texts(table)[3:5] == [in_file, ""]
    assert len(table.set_aside) == (in_file != "4.5")


def test_an_edit_whose_row_went_is_named_and_returns_with_it(path):
    edited = edit_cells(*opened(path), {"yield": {2: "4.33"}})
    write(path, [*ROWS[:2], "35,PVP,3.5", *ROWS[3:]])
    gone = reload_table(*edited)
    assert texts(gone[0])[2] == "3.5" and "speed [rpm] = 30" in set_aside_warning(gone[0])
    write(path, ROWS)
    table, _ = reload_table(*gone)
    assert texts(table)[2] == "4.33" and not table.set_aside


def test_edits_survive_reading_options_and_appending(path):
    sources = write(path, ["1.250;2.500", "2.250;3.500", "3.250;4"], "x;yield")
    table, choices = edit_cells(*load(sources, ReadOptions(decimal=".")), {"yield": {1: "7"}})
    for options in (ReadOptions(decimal=","), ReadOptions(delimiter=","), ReadOptions(decimal=",")):
        table, choices = read_again(table, choices, table.sources, options)
    sources = [*write(path.with_name("more.csv"), ["5;6", "6;8"], "x;yield"), *table.sources]
    table, _ = read_again(table, choices, sources, table.options)
    assert table.column("yield").numbers.tolist() == [6, 8, 2500, 7, 4]


def test_edits_survive_stacking_and_unstacking(path):
    table, choices = edit_cells(*opened(path, ["1,2,3", "4,5,6"], "x,y1,y2"), {"y2": {0: "9"}, "x": {1: "7"}})
    table, choices = read_again(table, choices, table.sources, ReadOptions(stack=("y1", "y2")))
    assert [column.numbers.tolist() for column in table.columns] == [[1, 1, 7, 7], [2, 9, 5, 6]]
    table, _ = read_again(table, choices, table.sources, ReadOptions())
    assert [str(cell) for cell in edited_cells(table)] == [
        "Row 2, 'x': 4 changed to 7.",
        "Row 1, 'y2': 3 changed to 9.",
    ]


def test_runs_to_make_stay_until_the_file_has_them(path):
    table, choices = edit_cells(*opened(path), {"yield": {0: "failed"}})
    table = with_runs_to_make(table, {"speed [rpm]": [10, 60, 70], "binder": ["PVP", "starch", "HPC"]})
    table, choices = edit_cells(table, choices, {"yield": {7: "6,5"}})
    assert runs_done(table, choices).sum() == 5
    write(path, [*ROWS, "70,HPC,7.5"])
    table, _ = reload_table(table, choices)
    assert texts(table) == ["failed", "2.5", "433", "", "", "5.5", "7.5", "", "6.5"]
    assert table.added_rows == 2


def test_runs_to_make_are_numbered_on(path):
    table, _ = opened(path, ["1,5,2,", "2,6,1,"], "Run,x,Std order,y")
    assert with_runs_to_make(table, {"x": [7, 8]}).column("Run").numbers.tolist() == [1, 2, 3, 4]


def test_an_edit_follows_a_row_that_changed_elsewhere_with_a_note(path):
    edited = edit_cells(*opened(path), {"yield": {2: "4.33"}})
    write(path, [row.replace("30,", "31,") for row in ROWS[::-1]])
    table, _ = reload_table(*edited)
    assert texts(table)[3] == "4.33" and "changed 'speed [rpm]' in 1 row with edited cells (4)" in table.notes[-1]


def test_a_typed_result_never_passes_to_another_design(path):
    def sheet(low):
        return make_run_sheet(DesignSettings(factors=(FactorRow("x", "", low, "9", "2"),), kind="full", replicates=2))

    table, choices = sheet_table(sheet("1"))
    typed = edit_cells(table, choices, {"result": {row: str(x) for row, x in enumerate(table.column("x").numbers)}})
    write_run_sheet(sheet("3"), path)
    table, _ = read_again(*typed, file_sources([path]), ReadOptions())
    done = ~table.column("result").empty
    assert done.sum() == 4 and (table.column("x").numbers == table.column("result").numbers)[done].all()


def test_a_typed_duration_is_read_as_those_in_the_file(path):
    table, choices = opened(path, ["1:18,10,1.5", "0:45,20,2.5", "2:00,30,3.5"], "mixing time,speed,yield")
    table, _ = edit_cells(table, choices, {"mixing time": {0: "1:30", 1: "50"}})
    assert table.column("mixing time").numbers.tolist() == [90, 50, 120]
    assert texts(table, "mixing time") == ["1:30", "50", "2:00"]
