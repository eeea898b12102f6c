"""The table of a file's rows, which may be very many."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QItemSelectionModel

from app.widgets.table import DataTable

MOST_SCATTERED = 500
"""Qt keeps each stretch of selected rows on its own, and thousands of them stall the window."""


class RowTable(DataTable):
    def __init__(self, select_cells: bool = False) -> None:
        super().__init__(select_cells)
        # To paint itself, a header that shares the selection asks about every selected row of every column.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.source, self))

    def select_rows(self, rows: Iterable[int], scroll: bool = True) -> None:
        """A large, scattered selection is brought together at the top."""
        rows, order = list(rows), self.source.order
        chosen = np.isin(order, rows)
        if np.count_nonzero(np.diff(chosen)) > 2 * MOST_SCATTERED:
            self.source.order = np.concatenate([order[chosen], order[~chosen]])
            self.viewport().update()
            self.verticalHeader().viewport().update()
        super().select_rows(rows, scroll)
