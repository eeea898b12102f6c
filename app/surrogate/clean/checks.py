"""The Clean page's findings, its rule for picking rows, and its ledger."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from app.widgets.controls import Choice, button
from app.widgets.layout import clear, column, row
from app.widgets.messages import Action, Message, Messages
from app.widgets.text import Label
from core.arrays import Ints
from core.errors import InputError
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.cleaning.findings import Finding
from core.tables.cleaning.ledger import Entry, count_edits, edited_cells, edited_rows, row_list
from core.tables.cleaning.outliers import COMPARISONS, IS_MISSING, rows_where
from core.tables.cleaning.review import MISTYPED, CellFinding
from core.tables.table import Table

Select = Callable[[Ints, str], object]
"""Takes rows of the table, and why they would be excluded."""
GoToCell = Callable[[int, str, str], object]
"""Takes a row, a header, and why the row would be excluded."""
MOST_EDITS_LISTED = 8


class FindingList(QWidget):
    def __init__(self, select: Select, go_to_cell: GoToCell, confirm: Callable[[int, str], object]) -> None:
        """`confirm` takes the row and header of a value that only looks mistyped."""
        super().__init__()
        self._select, self._go_to_cell, self._confirm = select, go_to_cell, confirm
        self._list: QVBoxLayout = column()
        self._list.setSpacing(4)
        self.setLayout(self._list)
        self.shown: list[Message] = []

    def show_findings(self, findings: Sequence[Finding]) -> None:
        clear(self._list)
        self.shown = [
            Message(finding.text, "warning" if finding.warning else "info", self._actions(finding), narrow=True)
            for finding in findings
        ] or [Message("No missing values, copies, leaks or outliers were found.", "good")]
        for message in self.shown:
            self._list.addWidget(message)

    def _actions(self, finding: Finding) -> tuple[Action, ...]:
        if isinstance(finding, CellFinding) and finding.header:
            cell = int(finding.rows[0]), finding.header
            go_to = "Go to cell", partial(self._go_to_cell, *cell, finding.subject)
            return (go_to, ("It is true", partial(self._confirm, *cell))) if finding.subject == MISTYPED else (go_to,)
        return (("Select", partial(self._select, finding.rows, finding.subject)),) if len(finding.rows) else ()


def ledger_lines(entries: Sequence[Entry], table: Table) -> list[Finding]:
    fates = [
        Finding(f"{entry.fate}: {counted(len(entry.rows), 'row')} ({row_list(entry.rows, 6)})", entry.rows)
        for entry in entries
        if len(entry.rows)
    ]
    if count_edits(table) <= MOST_EDITS_LISTED:
        return [*fates, *(CellFinding(str(c), np.array([c.row - 1]), header=c.column) for c in edited_cells(table))]
    return fates + [
        Finding(f"Edited in '{header}': {counted(len(rows), 'row')} ({row_list(rows, 6)})", rows)
        for header, rows in islice(edited_rows(table).items(), MOST_EDITS_LISTED)
    ]


class Rule(QWidget):
    def __init__(self, select: Select) -> None:
        super().__init__()
        self._select = select
        self._shown: tuple[Table, Choices] | None = None
        self.column = Choice()
        self.comparison = Choice([*COMPARISONS, IS_MISSING], lambda text: self.value.setEnabled(text != IS_MISSING))
        self.value = QLineEdit(placeholderText="value")
        self.value.returnPressed.connect(self._apply)
        self.apply_button, self.messages = button("Select", self._apply), Messages()
        for control, name in ((self.column, "Column"), (self.comparison, "Comparison"), (self.value, "Value")):
            control.setAccessibleName(name)
        title = Label("Select the rows where", "heading")
        self.setLayout(column(title, self.column, row(self.comparison, self.value, self.apply_button), self.messages))

    def show_table(self, table: Table, choices: Choices) -> None:
        first = self._shown is None
        self._shown = table, choices
        self.column.set_options(table.headers)
        if first:
            self.column.set_value(choices.targets[0])

    def _apply(self) -> None:
        assert self._shown
        table, choices = self._shown
        header, comparison, text = self.column.value(), self.comparison.value(), self.value.text().strip()
        try:
            rows = rows_where(table.column(header), choices.kinds[header], comparison, text)
        except InputError as problem:
            self.messages.set("rule", str(problem))
            return
        self.messages.set("rule", "" if len(rows) else "No row is like that.", "info")
        self._select(rows, f"'{header}' {comparison} {text * (comparison != IS_MISSING)}".strip())
