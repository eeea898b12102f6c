"""The table in which size classes are typed."""

import math
from collections.abc import Callable
from dataclasses import replace

from app.widgets.table import Column, DataTable
from app.widgets.typed import number_or_none
from core.errors import InputError
from core.granular.packing import SizeClass
from core.tables.cells import number_text


class SizeTable(DataTable):
    """Its last row is empty, for the next class. Emptying a row removes it."""

    def __init__(self, on_change: Callable[[tuple[SizeClass, ...]], None], on_error: Callable[[str], None]) -> None:
        super().__init__(select_cells=True)
        self.setAccessibleName("Size classes")
        self.setSortingEnabled(False)
        self.horizontalHeader().setSectionsClickable(False)
        self._on_change, self._on_error = on_change, on_error
        self._classes: list[SizeClass] = []
        self.edited.connect(self._change)

    def show_classes(self, classes: tuple[SizeClass, ...], amount: str) -> None:
        self._classes, current = [*classes, SizeClass()], self.currentIndex()
        place = current.row(), current.column()
        columns = {
            "Diameter [mm]": [each.diameter for each in self._classes],
            amount: [each.amount for each in self._classes],
        }
        self.set_columns(
            [_typed_column(header, values) for header, values in columns.items()],
            row_labels=[*range(1, len(classes) + 1), "new"],
        )
        self.setCurrentIndex(self.source.index(*place))

    def _change(self, line: int, place: int, text: str) -> None:
        try:
            number = number_or_none(text, "the size class")
        except InputError as error:
            self._on_error(str(error))
            return
        classes = list(self._classes)
        classes[line] = replace(
            classes[line], **{("diameter", "amount")[place]: math.nan if number is None else number}
        )
        self._on_change(tuple(each for each in classes if not (math.isnan(each.diameter) and math.isnan(each.amount))))


def _typed_column(header: str, values: list[float]) -> Column:
    return Column(header, values, text=lambda line: number_text(values[line]), editable=True)
