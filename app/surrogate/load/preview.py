"""The rows as they were read, and everything that the reader changed or passed over."""

from itertools import islice

from app.surrogate.row_table import RowTable, cell_style, shown_column
from app.widgets.layout import Tabs
from app.widgets.table import DataTable, ViewColumn
from core.tables.choices import Choices
from core.tables.cleaning.ledger import ChangedCell, changed_cells, count_changed_cells
from core.tables.derived import with_derived
from core.tables.table import Table

ROWS, CELLS, LINES = range(3)
MOST_CELLS = 20_000
"""The others show on hovering over the rows."""


class Preview(Tabs):
    def __init__(self) -> None:
        super().__init__()
        self.rows, self.cells, self.lines = RowTable(select_cells=True), DataTable(), DataTable()
        for table, name in ((self.rows, "Rows"), (self.cells, "Odd cells"), (self.lines, "Skipped lines")):
            table.setAccessibleName(name)
            self.addTab(table, name)
        self.cells.row_activated.connect(self._find_cell)
        self.currentChanged.connect(self._list_cells)
        self._table: Table | None = None
        self._choices = Choices()
        self._cells: list[ChangedCell] = []

    def show_table(self, table: Table, choices: Choices) -> None:
        same = table is self._table and (choices.kinds, choices.derived) == (self._choices.kinds, self._choices.derived)
        self._table, self._choices = table, choices
        if same:
            self.rows.viewport().update()  # a role changes nothing but a colour
            return
        columns = with_derived(table, choices).columns
        self.rows.set_columns(
            [shown_column(column, choices) for column in columns],
            lambda row, index: cell_style(columns[index], self._choices, row),
            range(1, table.row_count + 1),
        )
        converted, rejected = count_changed_cells(table, choices)
        self.setTabText(CELLS, f"Odd cells: {converted + rejected:,}")
        self.setTabToolTip(CELLS, f"{converted:,} converted and {rejected:,} rejected on reading.")
        self.setTabVisible(CELLS, bool(converted + rejected))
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
        if not self._table or self.currentIndex() != CELLS:
            return
        cells = self._cells = list(islice(changed_cells(self._table, self._choices), MOST_CELLS))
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
        self.rows.select_rows([self._cells[index].row - 1])
