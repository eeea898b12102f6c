"""The table of a file's rows, which may be very many."""

from collections.abc import Iterable

import numpy as np

from app.widgets.table import DataTable

MOST_SCATTERED = 500
"""Qt keeps each stretch of selected rows on its own, and thousands of them stall the window."""


class RowTable(DataTable):
    def select_rows(self, rows: Iterable[int], scroll: bool = True) -> None:
        """A large, scattered selection is brought together at the top."""
        rows, order = list(rows), self.source.order
        chosen = np.isin(order, rows)
        if np.count_nonzero(np.diff(chosen)) > 2 * MOST_SCATTERED:
            self.source.order = np.concatenate([order[chosen], order[~chosen]])
            self.viewport().update()
            self.verticalHeader().viewport().update()
        super().select_rows(rows, scroll)
