from datetime import time, timedelta

import numpy as np
import pytest
import xlsxwriter

from core.errors import InputError
from core.tables.dataset import Variable
from core.tables.matching import input_matrix
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from tests.support import read_pasted


def table_with(header, cells):
    return read_pasted(f"{header}\tspeed\ty\n" + "\n".join(f"{c}\t{n % 3}\t{n}.5" for n, c in enumerate(cells)))


@pytest.mark.parametrize(
    ("header", "cells", "unit", "numbers"),
    [
        ("mixing time", ["1:18", "0:45", "75:00"], "s", [78, 45, 4500]),
        ("mixing time", ["0:30", "1:00", "1:30"], "s", [30, 60, 90]),
        ("Mischzeit", ["1:18,5", "59:59", "1:00:01"], "s", [78.5, 3599, 3601]),
        ("duration", ["1:18", "45", "n/a", "", "1:75"], "s", [78, 45, np.nan, np.nan, np.nan]),
        ("drying time", ["1:30 h", "2:00 min"], "s", [5400, 120]),
        ("blending [mm:ss]", ["1:18", "0:45"], "s", [78, 45]),
        ("time (min:sec)", ["1:18", "0:45"], "s", [78, 45]),
        ("drying [h:mm]", ["1:18", "26:00", "0:30:30"], "min", [78, 1560, 30.5]),
        ("run time [hh:mm:ss]", ["01:18:05", "100:00:00"], "s", [4685, 360_000]),
        ("time [min]", ["1:30", "2"], "min", [1.5, 2]),
        ("curing [h]", ["1:30", "0:45"], "h", [1.5, 0.75]),
    ],
)
def test_durations_are_numbers_in_a_stated_unit(header, cells, unit, numbers):
    table = table_with(header, cells)
    column = table.columns[0]
    assert (column.kind, column.unit) == ("number", unit)
    np.testing.assert_array_equal(column.numbers, numbers)
    assert [column.text(row) for row in range(len(cells))] == cells
    assert "holds durations" in table.notes[0] and f" {unit}." in table.notes[0]


@pytest.mark.parametrize(
    "header", ["Time", "start time", "Uhrzeit", "time of day", "Time [hh:mm]", "sample time", "when"]
)
def test_times_of_day_stay_so(header):
    table = table_with(header, ["08:15", "14:30", "09:05"])
    assert (table.columns[0].kind, table.columns[0].numbers[0], table.notes) == ("date", 29_700, ())


def test_cells_can_show_that_a_time_is_a_clock():
    assert table_with("mixing time", ["8:15 am", "2:30 pm"]).columns[0].kind == "date"
    assert table_with("mixing time", ["2025-03-14 08:15", "2025-03-14 14:30"]).columns[0].kind == "date"
    log = table_with("PLC time", [f"{hour % 24}:{minute}" for hour in range(8, 30) for minute in (15, 45)])
    assert log.columns[0].kind == "date"
    assert "[mm:ss]" in guess_choices(log).reasons["PLC time"]
    with pytest.raises(InputError, match="mm:ss"):
        input_matrix(log, [Variable("PLC time", "PLC time", "s")])


def test_the_note_says_how_to_change_the_reading(faults):
    table = read_table(faults / "mmss.csv")
    assert table.column("mixing time").numbers[:3].tolist() == [78, 103, 66]
    assert "write [h:mm] in the header" in table.notes[0]
    assert (
        input_matrix(table_with("mixing time [mm:ss]", ["1:18"]), [Variable("mixing time", "mixing time", "s")]) == 78
    )


@pytest.mark.parametrize(
    ("header", "cells", "shown", "numbers"),
    [
        ("mixing [mm:ss]", [time(0, 1, 18), time(0, 2)], "mm:ss", [78, 120]),
        ("mixing [mm:ss]", [time(1, 18), time(0, 45)], "h:mm", [78, 45]),
        ("drying [h:mm]", [timedelta(minutes=78), timedelta(hours=26)], "[h]:mm", [78, 1560]),
        ("drying time", [time(1, 18, 5), time(0, 45)], "h:mm:ss", [4685, 2700]),
    ],
)
def test_excel_s_times_are_read_as_their_header_says(tmp_path, header, cells, shown, numbers):
    with xlsxwriter.Workbook(path := tmp_path / "runs.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [header, "speed", "y"])
        for row, cell in enumerate(cells, 1):
            sheet.write_datetime(row, 0, cell, book.add_format({"num_format": shown}))
            sheet.write_row(row, 1, [row, row + 0.5])
    assert read_table(path).columns[0].numbers == pytest.approx(numbers)
