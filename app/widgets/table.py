"""The table that every page uses: it sorts, and copies into Excel."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from app.widgets.overrides import called_by_qt
from app.widgets.table_header import TableHeader
from app.widgets.table_model import CellStyle, ColumnModel, Index, Styler, ViewColumn
from app.widgets.table_widths import shared_widths, wanted_widths
from app.widgets.theme import THEME
from core.tables.writing import clipboard_text

__all__ = ["CellStyle", "DataTable", "ViewColumn"]

HEADERS_READ_OUT = 3
OPENING_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_F2)


class DataTable(QTableView):
    """Rows are always numbered as in the columns given, however the view is sorted."""

    rows_selected = Signal(list)
    """The user changed the selection."""
    row_activated = Signal(int)
    edited = Signal(int, int, object)
    """Row, column, and the typed text or a tick box's state. The table changes only by `set_columns`."""

    def __init__(self, select_cells: bool = False) -> None:
        super().__init__()
        self.source = ColumnModel()
        self.source.setParent(self)
        self.keeps_order = False
        """New values leave the rows where they are, until the user sorts again."""
        self._quiet = False
        self._widths: list[int] = []
        self._most_rows: int | None = None
        header = TableHeader(self)
        self.setHorizontalHeader(header)
        self.setModel(self.source)
        # To paint itself, a header that shares the selection asks about every selected row of every column.
        header.setSelectionModel(QItemSelectionModel(self.source, self))
        self.setItemDelegate(_ChoiceDelegate(self))
        self.setAccessibleName("Table")
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSortingEnabled(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        if not select_cells:
            self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.source.edited.connect(self.edited)
        self.activated.connect(self._activate)
        self.clicked.connect(self._open_choices)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        menu = {"Copy": self.copy, "Copy whole table": self.copy_all, "Sort by this column": self._sort_by_current}
        for text, slot in menu.items():
            action = QAction(text, self)
            action.triggered.connect(slot)
            self.addAction(action)
        # Only some rows are measured, so a longer text may scroll into view.
        scrolled = QTimer(self, singleShot=True, interval=100)
        scrolled.timeout.connect(self._widen_columns)
        self.verticalScrollBar().valueChanged.connect(lambda: scrolled.start())
        self._follow_theme()
        THEME.changed.connect(self._follow_theme)

    def set_columns(
        self,
        columns: Sequence[ViewColumn],
        style: Styler | None = None,
        row_labels: Sequence[Any] | np.ndarray | None = None,
    ) -> None:
        """`style(row, column)` colours cells. Sorting, widths and selection stay while the headers do."""
        source = self.source
        same_headers = [each.header for each in columns] == [each.header for each in source.columns]
        same_shape = same_headers and bool(columns) and len(columns[0].values) == len(source.order)
        selected = self.selected_rows() if same_shape else []
        before = source.order
        self._quiet = True
        if not same_shape:
            source.beginResetModel()
        source.columns, source.styler, source.row_labels = columns, style, row_labels
        header = self.horizontalHeader()
        self.keeps_order &= same_shape
        if not self.keeps_order:
            source.arrange(header.sortIndicatorSection() if same_headers else -1, self._descending)
        if not same_shape:
            source.endResetModel()
        if not same_headers:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.setAccessibleDescription(", ".join(each.header for each in columns[:HEADERS_READ_OUT]))
        self._quiet = False
        self.verticalHeader().setVisible(row_labels is not None)
        if same_shape:
            self._redraw(selected, before)
        self._fit_columns(keep_wider=same_headers)

    def selected_rows(self) -> list[int]:
        return sorted(self.source.order[self._selected_positions()].tolist())

    def select_rows(self, rows: Iterable[int], scroll: bool = True) -> None:
        """Select, without `rows_selected`."""
        positions = np.flatnonzero(np.isin(self.source.order, list(rows)))
        selection = QItemSelection()
        for run in np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1) if len(positions) else ():
            last = self.source.index(int(run[-1]), len(self.source.columns) - 1)
            selection.select(self.source.index(int(run[0]), 0), last)
        self._quiet = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._quiet = False
        if scroll and len(positions):
            self.scrollTo(self.source.index(int(positions[0]), max(self.columnAt(0), 0)))

    def fit_height(self, most_rows: int = 12) -> None:
        """Be just tall enough for the rows."""
        self._most_rows = most_rows
        rows = sum(map(self.rowHeight, range(min(len(self.source.order), most_rows))))
        bar = self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + bar + 2)

    def fit_rows(self) -> None:
        """Called when the rows, or the columns' widths, have changed."""
        if self._most_rows is not None:
            self.fit_height(self._most_rows)

    def fitted_widths(self, wanted: list[int], room: int) -> list[int]:
        return shared_widths(wanted, room)

    def copy(self) -> None:
        """The selection, with headers unless it is one cell. With nothing selected, the whole table."""
        ranges = self.selectionModel().selection().toList()
        columns = sorted({column for part in ranges for column in range(part.left(), part.right() + 1)})
        if columns:
            self._copy(self.source.order[self._selected_positions()], columns)
        else:
            self.copy_all()

    def copy_all(self) -> None:
        self._copy(self.source.order, range(len(self.source.columns)))

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in OPENING_KEYS and self._has_choices(self.currentIndex()):
            self._open_choices(self.currentIndex())
        else:
            super().keyPressEvent(event)

    @called_by_qt
    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._quiet:
            self.rows_selected.emit(self.selected_rows())

    @called_by_qt
    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and self.currentIndex().isValid():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(THEME.colours.link))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    @property
    def _descending(self) -> bool:
        return self.horizontalHeader().sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

    def _follow_theme(self) -> None:
        if self.verticalHeader().defaultSectionSize() != THEME.sizes.table_row:
            self.verticalHeader().setDefaultSectionSize(THEME.sizes.table_row)
            self._fit_columns(keep_wider=False)

    def _selected_positions(self) -> np.ndarray:
        selected = np.zeros(len(self.source.order), dtype=bool)
        for part in self.selectionModel().selection().toList():
            selected[part.top() : part.bottom() + 1] = True
        return np.flatnonzero(selected)

    def _sort(self, column: int) -> None:
        selected, before = self.selected_rows(), self.source.order
        self.keeps_order = False
        self.source.arrange(column, self._descending)
        self._redraw(selected, before)

    def _sort_by_current(self) -> None:
        column, header = self.currentIndex().column(), self.horizontalHeader()
        again = column == header.sortIndicatorSection() and not self._descending
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder)

    def _redraw(self, selected: list[int], order_before: np.ndarray) -> None:
        if not np.array_equal(order_before, self.source.order):
            self.select_rows(selected, scroll=False)
            self.fit_rows()
        for widget in (self, self.verticalHeader(), self.horizontalHeader()):
            widget.viewport().update()

    def _fit_columns(self, keep_wider: bool) -> None:
        widths = wanted_widths(self.source, self, max(self.rowAt(0), 0))
        if keep_wider:
            widths = list(map(max, widths, self._widths))
        if widths != self._widths:
            self._widths = widths
            self._share_width()
        else:
            self.fit_rows()

    def _widen_columns(self) -> None:
        self._fit_columns(keep_wider=True)

    def _share_width(self) -> None:
        for index, width in enumerate(self.fitted_widths(self._widths, self.viewport().width())):
            self.setColumnWidth(index, width)
        self.fit_rows()

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(int(self.source.order[index.row()]))

    def _has_choices(self, index: QModelIndex) -> bool:
        return index.isValid() and bool(self.source.columns[index.column()].choices)

    def _open_choices(self, index: QModelIndex) -> None:
        if self._has_choices(index) and not QGuiApplication.keyboardModifiers():
            self.edit(index)
            if isinstance(editor := self.indexWidget(index), QComboBox):
                editor.showPopup()

    def _copy(self, rows: np.ndarray, columns: Sequence[int]) -> None:
        chosen = [self.source.columns[index] for index in columns]
        headers = [] if len(rows) * len(chosen) == 1 else [column.header for column in chosen]
        cells = ([column.values[row] for column in chosen] for row in rows.tolist())
        QGuiApplication.clipboard().setText(clipboard_text(headers, cells))


class _ChoiceDelegate(QStyledItemDelegate):
    def __init__(self, table: DataTable) -> None:
        super().__init__(table)
        self._source = table.source

    @called_by_qt
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choices = self._source.columns[index.column()].choices
        if not choices:
            return super().createEditor(parent, option, index)
        editor = QComboBox(parent)
        editor.addItems(list(choices))
        editor.activated.connect(lambda: self.commitData.emit(editor))
        editor.activated.connect(lambda: self.closeEditor.emit(editor))
        return editor
