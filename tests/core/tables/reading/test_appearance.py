import openpyxl
import pytest

from core.errors import InputError
from core.experiments.design.factor_list import read_factor_list
from core.tables.choices import Choices
from core.tables.cleaning.outliers import exclude
from core.tables.notation import Notation
from core.tables.reading.files import hidden_row_notes, read_table
from core.tables.table import ReadOptions


def save(path, rows, per_cent):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in per_cent:
        book.active[cell].number_format = "0%"
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_per_cent_cells_and_what_is_hidden(faults, suffix):
    table = read_table(faults / f"formats.{suffix}")
    assert table.column("yield [%]").numbers.tolist() == [58.6, 59.6, 60.6, 61.6, 62.6, 63.6]
    assert (table.column("fines").unit, table.column("fines").numbers[0]) == ("%", 5)
    assert table.column("moisture [%]").numbers[0] == 2.5
    assert table.hidden_rows == (1, 2, 5)
    assert "3 rows (2–3, 6" in table.notes[0]
    assert "'old'" in table.notes[1]


def test_a_workbook_of_per_cents_continues_a_text_file(faults):
    whole = read_table(faults / "pct_all.xlsx").column("efficiency [%]").numbers
    weeks = read_table([faults / "pct_week1.csv", faults / "pct_week2.xlsx"]).column("efficiency [%]").numbers
    assert whole[0] == 58.6
    assert weeks.tolist() == whole.tolist()


@pytest.mark.parametrize(
    ("header", "plain", "expected"),
    [
        ("yield [%]", 85.3, [85, 85.3]),
        ("yield", 85.3, [85, 85.3]),
        ("yield", 0.853, [0.85, 0.853]),
        ("yield [kg/kg]", "failed", [0.85]),
        ("yield", "failed", [85]),
    ],
)
def test_a_column_keeps_one_scale(tmp_path, header, plain, expected):
    table = read_table(save(tmp_path, [["a", "b", header], [1, 3, 0.85], [2, 4, plain]], ["C2"]))
    assert table.column(header).numbers.tolist()[: len(expected)] == expected


def test_per_cents_are_not_appended_to_bare_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("a,yield\n1,0.8\n2,0.9\n")
    with pytest.raises(InputError, match="but in % in book"):
        read_table([tmp_path / "a.csv", save(tmp_path, [["a", "yield"], [3, 0.85]], ["B2"])])


def test_hidden_rows_are_followed_through_appending_and_stacking(faults):
    path = faults / "hidden.xlsx"
    table = read_table(path)
    assert table.hidden_rows == tuple(range(30, 36))
    assert hidden_row_notes(table) == list(table.notes)
    assert not hidden_row_notes(table, exclude(Choices(), table.hidden_rows, "hidden"))
    assert read_table([path, path]).hidden_rows[6] == table.row_count + 30
    stacked = read_table(faults / "formats.xlsx", ReadOptions(stack=("yield", "moisture")))
    assert stacked.hidden_rows == (2, 3, 4, 5, 10, 11)


def test_a_list_of_factors_in_per_cent(tmp_path):
    path = save(tmp_path, [["name", "unit", "low", "high"], ["water", "%", 0.05, 0.15]], ["C2", "D2"])
    (factor,) = read_factor_list(path).factors
    assert (factor.low, factor.high) == ("5", "15")


@pytest.mark.parametrize(("row", "decimal"), [("a;0,5;2", ","), ("a;1;2", ","), ("a;0.5;2", ".")])
def test_a_list_of_factors_hands_on_its_notation(tmp_path, row, decimal):
    (tmp_path / "f.csv").write_text(f"name;low;high\n{row}\n")
    assert read_factor_list(tmp_path / "f.csv").notation == Notation(";", decimal)
