import csv
import datetime

import openpyxl
import pytest

from core.errors import InputError
from core.tables.reading.files import read_table
from core.tables.table import ReadOptions
from core.tables.writing import write_table, write_workbook
from tests.core.tables.support import content

ROWS = [[1, 10.5, 3], [2, 20.5, 5], [3, 30.5, 4]]
AWKWARD = ["=1+1", "<b>", 'a"b', "-5 mesh", "@x", "粒径"]


def save(path, sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


def test_notes_are_passed_over_and_sheets_appended(tmp_path):
    table = [["a", "b", "c"], *ROWS]
    path = save(
        tmp_path, {"Notes": [["Made in 2025"]], "May": table, "Blank": [], "June": [row[::-1] for row in table]}
    )
    assert read_table(path).detected.sheets == ("May",)
    assert read_table(path).sources[0].sheets == ("Notes", "May", "June")
    assert read_table(path, ReadOptions(sheets=("may", "June"))).column("a").numbers.tolist() == [1, 2, 3] * 2
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_table(path, ReadOptions(sheets=("July",)))


def test_merged_cells(tmp_path):
    top = [["Trials"], ["speed", "feed", None, "product"], [None, "d50", "mass", "d50"]]
    rows = [[100, 1, 2, 3], [None, 4, 5, 6], [200, 7, 8, 9], [None, 2, 2, 2]]
    table = read_table(save(tmp_path, {"S": top + rows}, ["A1:D1", "A2:A3", "B2:C2", "A4:A5", "A6:A7"]))
    assert table.headers == ("speed", "feed d50", "mass", "product d50")
    assert table.columns[0].numbers.tolist() == [100, 100, 200, 200]


def test_kinds_of_cell(tmp_path):
    day = datetime.datetime(2025, 3, 4)
    rows = [["when", "dry", "y"], [day, True, "1,5"], [day, False, "#DIV/0!"], [day, True, 2.5]]
    assert content(read_table(save(tmp_path, {"S": rows}))) == [
        ("when", "", "date", [day.replace(tzinfo=datetime.UTC).timestamp()] * 3),
        ("dry", "", "category", ["TRUE", "FALSE", "TRUE"]),
        ("y", "", "number", [1.5, None, 2.5]),
    ]


def test_text_in_a_file_called_xls(tmp_path):
    (tmp_path / "export.xls").write_text("a\tb\n1\t2\n")
    assert read_table(tmp_path / "export.xls").headers == ("a", "b")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_what_is_written_reads_back(tmp_path, suffix):
    rows = [[0.1, -2, 1e-9, "=SUM(A1)", float("nan"), "007"], [1 / 3, 5, 2.0, "+x", 4.0, "010"]]
    write_table(tmp_path / f"t{suffix}", AWKWARD, rows)
    table = read_table(tmp_path / f"t{suffix}")
    assert table.headers == tuple(AWKWARD)
    assert [column.cells() for column in table.columns] == [
        [0.1, 1 / 3],
        [-2, 5],
        [1e-9, 2],
        ["=SUM(A1)", "+x"],
        [None, 4],
        ["007", "010"],
    ]


def test_no_text_becomes_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", AWKWARD, [AWKWARD])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]
    write_workbook(tmp_path / "t.xlsx", {"a/b [%]" * 9: (AWKWARD, [AWKWARD]), "A/B [%]" * 9: (["x"], [])})
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert len(book.worksheets) == 2
    assert [(cell.value, cell.data_type) for cell in book.worksheets[0][2]] == [(text, "s") for text in AWKWARD]
