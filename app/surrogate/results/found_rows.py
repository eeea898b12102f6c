"""The table rows behind the points that the user picked on a chart."""

import numpy as np

from app.widgets.table import DataTable, ViewColumn
from core.arrays import Ints
from core.study.modelling import Evaluation
from core.tables.table import Column, Table

MOST_ROWS_SHOWN = 3


class FoundRows(DataTable):
    """Takes no room while nothing is picked."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Picked rows")
        self.hide()

    def show_rows(self, rows: Ints, table: Table, evaluation: Evaluation) -> None:
        unseen = dict(zip(evaluation.rows.tolist(), evaluation.final.predicted.tolist(), strict=True))
        columns = [ViewColumn("Row", rows + 1)]
        if any(row in unseen for row in rows.tolist()):
            columns.append(ViewColumn("Predicted", np.array([unseen.get(row, np.nan) for row in rows.tolist()])))
        target = evaluation.final.surrogate.target.header
        for source in sorted(table.columns, key=lambda each: each.header != target):
            columns.append(_cells(source, rows))
        self.set_columns(columns)
        self.fit_height(MOST_ROWS_SHOWN)
        self.show()


def _cells(source: Column, rows: Ints) -> ViewColumn:
    if source.kind == "number":
        return ViewColumn(source.header, source.numbers[rows], text=lambda place: source.text(rows[place]))
    return ViewColumn(source.header, [source.text(row) for row in rows.tolist()])
