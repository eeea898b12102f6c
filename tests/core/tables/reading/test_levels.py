from dataclasses import replace

import numpy as np
import pytest

from core.tables.dataset import Variable
from core.tables.matching import input_matrix
from core.tables.reading.files import pasted_source, read_sources, read_table
from core.tables.roles.guessing import guess_choices
from core.tables.table import ReadOptions
from core.tables.writing import write_table


def read(cells):
    rows = "".join(f"{cell},{n},{n * n + 0.5}\n" for n, cell in enumerate(cells))
    return read_sources([pasted_source(f"a,b,c\n{rows}")], ReadOptions())


@pytest.mark.parametrize(
    ("name", "levels"),
    [("plus_minus", ("-", "+")), ("dash_none", ("-", "HPMC", "PVP")), ("category_na", ("KOH", "NA"))],
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_dashes_and_na_are_levels_among_words(faults, tmp_path, name, levels, suffix):
    first = read_table(faults / f"{name}.csv")
    write_table(tmp_path / f"t.{suffix}", first.headers, zip(*(c.cells() for c in first.columns), strict=True))
    for table in (first, read_table(tmp_path / f"t.{suffix}")):
        labels, indices = table.columns[0].categories
        assert labels == levels
        assert not np.isnan(indices).any()
        assert table.headers[0] in guess_choices(table).inputs


@pytest.mark.parametrize("repeats", [3, 4000])
@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["+", "0", "-", "0"], ["+", "0", "-", "0"]),
        (["+", "−", "−", "-"], ["+", "−", "−", "−"]),
        (["x", "-"], ["x", "-"]),
        (["PVP", "n/a", "#N/A", "?", ""], ["PVP", "n/a", None, None, None]),
    ],
)
def test_levels_in_short_and_long_files(cells, levels, repeats):
    column = read(cells * repeats).columns[0]
    labels, indices = column.categories
    assert column.kind == "category"
    assert [None if np.isnan(index) else labels[int(index)] for index in indices] == levels * repeats


def test_a_rare_na_and_a_dash_among_numbers_are_gaps():
    assert read(["A", "B"] * 30 + ["NA"] * 2).columns[0].categories[0] == ("A", "B")
    column = read(["1", "-", "2", "-", "-"]).columns[0]
    assert (column.kind, column.marked_missing.tolist()) == ("number", [1, 3, 4])


def test_a_first_run_of_signs_with_no_result_is_kept():
    table = read_sources([pasted_source("a,b,c,y\n+,-,+,\n-,-,-,1\n+,+,-,2\n-,+,+,3\n")], ReadOptions())
    assert (table.headers, table.row_count) == (("a", "b", "c", "y"), 4)


def test_the_model_says_whether_a_marker_is_a_level():
    assert input_matrix(read(["NA"]), [Variable("a", "a", "", ("KOH", "NA"))]).tolist() == [[1]]
    assert np.isnan(input_matrix(read(["-", "A"] * 2), [Variable("a", "a", "", ("A", "B"))])[0, 0])


def test_a_column_stored_without_marker_levels_keeps_its_gaps():
    stored = replace(read(["-", "A"] * 2).columns[0], marker_levels=())
    assert stored.categories[0] == ("A",)


def test_dashes_under_every_name_of_numbers_are_units():
    table = read_sources([pasted_source("a,b\n-,-\n1,2\n3,4\n")], ReadOptions())
    assert (table.headers, table.row_count) == (("a", "b"), 2)
