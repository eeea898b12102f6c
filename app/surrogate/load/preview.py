"""The rows as they were read, and everything that the reader or the user changed or passed over."""

from itertools import islice

from app.surrogate.curves.runs_view import RunsView
from app.surrogate.row_table import RowTable, cell_style, shown_column
from app.widgets.layout import Tabs
from app.widgets.table import DataTable, ViewColumn
from core.tables.choices import Choices
from core.tables.cleaning.ledger import changed_cells, count_changed_cells, count_edits, edited_cells
from core.tables.derived import with_derived
from core.tables.table import Table

ROWS, CELLS, LINES, EDITS, CURVES = range(5)
MOST_CELLS = 20_000
"""The others show on hovering over the rows."""


class Preview(Tabs):
    def __init__(self) -> None:
        super().__init__()
        self.rows, self.cells, self.lines, self.edits = RowTable(), DataTable(), DataTable(), DataTable()
        tabs = {"Rows": self.rows, "Odd cells": self.cells, "Skipped lines": self.lines, "Edited cells": self.edits}
        for name, table in tabs.items():
            table.setAccessibleName(name)
            self.addTab(table, name)
        self.curves = RunsView()
        self.addTab(self.curves, "Curves")
        self.setTabVisible(CURVES, False)
        self.cells.row_activated.connect(self._find_cell)
        self.edits.row_activated.connect(self._find_cell)
        self.currentChanged.connect(self._list_cells)
        self._table: Table | None = None
        self._choices = Choices()
        self._places: list[tuple[int, str]] = []
        """The row, from 1, and the header of each cell in the list in view."""

    def show_table(self, table: Table, choices: Choices) -> None:
        same = table is self._table and (choices.kinds, choices.derived) == (self._choices.kinds, self._choices.derived)
        self._table, self._choices = table, choices
        if same:
            self.rows.viewport().update()  # a role changes nothing but a colour
            return
        self.curves.show_curves(table.curves)
        if bool(table.curves) != self.isTabVisible(CURVES):
            self.setTabVisible(CURVES, bool(table.curves))
            self.setCurrentIndex(CURVES if table.curves else ROWS)
        columns = with_derived(table, choices).columns
        self.rows.set_columns(
            [shown_column(table, column, choices) for column in columns],
            lambda row, index: cell_style(table, columns[index], self._choices, row),
            range(1, table.row_count + 1),
        )
        converted, rejected = count_changed_cells(table, choices)
        self.setTabText(CELLS, f"Odd cells: {converted + rejected:,}")
        self.setTabToolTip(CELLS, f"{converted:,} converted and {rejected:,} rejected on reading.")
        self.setTabVisible(CELLS, bool(converted + rejected))
        edits = count_edits(table)
        self.setTabText(EDITS, f"Edited: {edits:,}")
        self.setTabVisible(EDITS, bool(edits))
        self._list_cells()
        skipped = table.skipped
        self.setTabText(LINES, f"Skipped: {len(skipped):,}")
        self.setTabVisible(LINES, bool(skipped))
        self.lines.set_columns(
            [
                *([ViewColumn("From", [line.source for line in skipped])] if skipped and skipped[0].source else []),
                ViewColumn("Line", [line.line for line in skipped]),
                ViewColumn("Why", [line.reason for line in skipped]),
                ViewColumn("Text", [line.text for line in skipped]),
            ]
        )

    def _list_cells(self) -> None:
        if self._table and self.currentIndex() == CELLS:
            self._list_odd_cells(self._table)
        elif self._table and self.currentIndex() == EDITS:
            self._list_edits(self._table)

    def _list_edits(self, table: Table) -> None:
        cells = list(islice(edited_cells(table), MOST_CELLS))
        self._places = [(cell.row, cell.column) for cell in cells]
        self.edits.set_columns(
            [
                ViewColumn("Row", [cell.row for cell in cells]),
                ViewColumn("Was", [cell.original for cell in cells]),
                ViewColumn("Is", [cell.typed for cell in cells]),
                ViewColumn("Column", [cell.column for cell in cells]),
            ]
        )

    def _list_odd_cells(self, table: Table) -> None:
        cells = list(islice(changed_cells(table, self._choices), MOST_CELLS))
        self._places = [(cell.row, cell.column) for cell in cells]
        self.cells.set_columns(
            [
                ViewColumn("Row", [cell.row for cell in cells]),
                ViewColumn("Cell", [cell.text for cell in cells]),
                ViewColumn("Taken as", [cell.outcome for cell in cells]),
                ViewColumn("Column", [cell.column for cell in cells]),
            ]
        )

    def _find_cell(self, index: int) -> None:
        self.setCurrentIndex(ROWS)
        row, header = self._places[index]
        self.rows.go_to_header(row - 1, header)
