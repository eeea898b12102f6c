"""A table that is typed in, cleared and pasted over as a spreadsheet is."""

import csv
import io
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from app.widgets.overrides import called_by_qt
from app.widgets.table import DataTable
from core.arrays import Ints
from core.numbers import counted
from core.tables.cells import fold

Changes = dict[int, dict[int, str]]
"""By column and row, the text for a cell. An empty text clears it."""
Lines = Sequence[Sequence[str]]
CLEARING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class CellGrid(DataTable):
    """It only reports what was entered. The cells change by `set_columns`."""

    cells_entered = Signal(object)
    """`Changes`."""
    refused = Signal(str)
    """Why a block could not be pasted."""

    def __init__(self, grows: bool = False) -> None:
        """If it `grows`, a block may reach past the last row."""
        super().__init__(select_cells=True)
        self._grows = grows
        self.edited.connect(lambda row, column, text: self.enter({column: {row: text}}))
        for text, slot in (("Paste", self.paste), ("Clear", self.clear_cells)):
            action = QAction(text, self)
            action.triggered.connect(slot)
            self.insertAction(self.actions()[-1], action)

    def enter(self, changes: Changes) -> None:
        if changes:
            # In a sorted column, the rows must not move under someone who is typing down it.
            self.keeps_order = True
            self.cells_entered.emit(changes)

    def selected_cells(self) -> dict[int, Ints]:
        """By each column that can be edited, its selected rows."""
        rows: dict[int, list[Ints]] = {}
        for part in self.selectionModel().selection().toList():
            for column in range(part.left(), part.right() + 1):
                rows.setdefault(column, []).append(self.source.order[part.top() : part.bottom() + 1])
        return {column: np.concatenate(parts) for column, parts in rows.items() if self.source.columns[column].editable}

    def go_to_cell(self, row: int, column: int) -> None:
        index = self.source.index(int(np.flatnonzero(self.source.order == row)[0]), column)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)
        self.setFocus()

    def clear_cells(self) -> None:
        self._fill("")

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        try:
            # An empty line is an empty cell: without it, every result below would land in the wrong run.
            lines = [line or [""] for line in csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)]
        except csv.Error:
            lines = [line.split("\t") for line in text.splitlines()]
        if lines and self.source.columns:
            self.paste_lines(lines)

    def paste_lines(self, lines: Lines) -> None:
        """From the selection's top left cell on. Under a line of headers, cells go to the columns so named."""
        if [len(line) for line in lines] == [1] and self.selected_cells():
            self._fill(lines[0][0])
            return
        parts, current = self.selectionModel().selection().toList(), self.currentIndex()
        top = min((part.top() for part in parts), default=current.row())
        left = min((part.left() for part in parts), default=current.column())
        if top < 0:
            self.refused.emit("Click the cell where the copied cells should begin, and paste again.")
            return
        named = {fold(column.header): index for index, column in enumerate(self.source.columns)}
        if lines[1:] and all(fold(cell) in named for cell in lines[0]):
            columns, lines = [named[fold(cell)] for cell in lines[0]], lines[1:]
        else:
            columns = list(range(left, left + max(map(len, lines))))
            if problem := self._misfit(columns):
                self.refused.emit(problem)
                return
        count = len(self.source.order)
        if top + len(lines) > count and not self._grows:
            room = f"there is room for {count - top:,} from this cell down"
            self.refused.emit(f"Nothing was pasted: {counted(len(lines), 'row')} were copied, and {room}.")
            return
        rows = [*self.source.order[top : top + len(lines)].tolist(), *range(count, top + len(lines))]
        self.enter(
            {
                column: {row: line[place] for row, line in zip(rows, lines, strict=True) if place < len(line)}
                for place, column in enumerate(columns)
                if self.source.columns[column].editable
            }
        )

    @called_by_qt
    def event(self, event: QEvent) -> bool:
        # These keys are for the cells here, whatever the page or the window would do with them.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and (_is_paste(event) or self._clears(event)):
            event.accept()
            return True
        return super().event(event)

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_paste(event):
            self.paste()
        elif self._clears(event):
            self.clear_cells()
        else:
            super().keyPressEvent(event)

    @called_by_qt
    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _clears(self, event: QKeyEvent) -> bool:
        parts = self.selectionModel().selection().toList() if event.key() in CLEARING_KEYS else []
        return bool(parts) and all(self.source.columns[part.left()].editable for part in parts)

    def _fill(self, text: str) -> None:
        self.enter({column: dict.fromkeys(rows.tolist(), text) for column, rows in self.selected_cells().items()})

    def _misfit(self, columns: Sequence[int]) -> str:
        shown = self.source.columns
        if columns[-1] >= len(shown):
            room = f"there is room for {len(shown) - columns[0]:,} from this cell on"
            return f"Nothing was pasted: {len(columns):,} columns were copied, and {room}."
        fixed = [shown[column].header for column in columns if not shown[column].editable]
        return f"Nothing was pasted: '{fixed[0]}' cannot be typed over." if fixed else ""


def _is_paste(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Paste)
