"""The table in which size classes are typed or pasted."""

import math
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QItemSelectionModel

from app.widgets.cell_grid import CellGrid, Changes, Lines
from app.widgets.table import ViewColumn
from app.widgets.typed import number_or_none
from core.errors import InputError
from core.granular.packing import SizeClass
from core.tables.cells import number_text, typed_number
from core.tables.units import split_header


class SizeTable(CellGrid):
    """Its last row is empty, for the next class. Emptying a row removes it."""

    def __init__(self, on_change: Callable[[tuple[SizeClass, ...]], None], on_error: Callable[[str], None]) -> None:
        super().__init__()
        self.setAccessibleName("Size classes")
        self.setSortingEnabled(False)
        self.horizontalHeader().setSectionsClickable(False)
        self._on_change, self._on_error = on_change, on_error
        self._classes: list[SizeClass] = []
        self.cells_entered.connect(self._change)

    def show_classes(self, classes: tuple[SizeClass, ...], amount: str) -> None:
        self._classes, current = [*classes, SizeClass()], self.currentIndex()
        place = max(min(current.row(), len(classes)), 0), max(current.column(), 0)
        columns = {
            "Diameter [mm]": [each.diameter for each in self._classes],
            amount: [each.amount for each in self._classes],
        }
        self.set_columns(
            [_typed_column(header, values) for header, values in columns.items()],
            row_labels=[*range(1, len(classes) + 1), "new"],
        )
        self.selectionModel().setCurrentIndex(self.source.index(*place), QItemSelectionModel.SelectionFlag.NoUpdate)

    def paste_lines(self, lines: Lines) -> None:
        """Two columns from a spreadsheet, with or without headers, replace the classes. One value goes in its cell."""
        rows = [list(line) for line in lines if "".join(line).strip()]
        if [len(cells) for cells in rows] == [1]:
            self._change({self.currentIndex().column(): {self.currentIndex().row(): rows[0][0]}})
            return
        try:
            self._on_change(_pasted_classes(rows))
        except InputError as error:
            self._on_error(str(error))

    def _change(self, changes: Changes) -> None:
        classes = list(self._classes)
        try:
            for place, texts in changes.items():
                for line, text in texts.items():
                    number = number_or_none(text, "the size class")
                    value = math.nan if number is None else number
                    classes[line] = replace(classes[line], **{("diameter", "amount")[place]: value})
        except InputError as error:
            self._on_error(str(error))
            return
        self._on_change(tuple(each for each in classes if not (math.isnan(each.diameter) and math.isnan(each.amount))))


def _pasted_classes(rows: list[list[str]]) -> tuple[SizeClass, ...]:
    numbers = [[typed_number(cell) for cell in cells] for cells in rows]
    if numbers and all(map(math.isnan, numbers[0])):
        numbers = numbers[1:]
        if (unit := split_header(rows[0][0])[1]) not in ("", "mm"):
            raise InputError(f"These sizes are in {unit}. Convert them to mm, and paste them again.")
    if not numbers or any(len(pair) != 2 or any(map(math.isnan, pair)) for pair in numbers):
        raise InputError("Copy two columns of numbers: the diameters in mm, and how much there is of each.")
    return tuple(SizeClass(*pair) for pair in numbers)


def _typed_column(header: str, values: list[float]) -> ViewColumn:
    return ViewColumn(header, values, text=lambda line: number_text(values[line]), editable=True)
