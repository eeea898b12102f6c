"""Columns of values behind a table view. Cells are formatted only as they are drawn."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont

from app.widgets.overrides import called_by_qt
from app.widgets.text import tooltip
from app.widgets.theme import THEME
from core.numbers import significant

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


@dataclass(frozen=True, eq=False)
class ViewColumn:
    """Numbers sort as numbers and are copied in full. Bools show as tick boxes. NaN and None show as nothing."""

    header: str
    values: Sequence[Any] | np.ndarray
    digits: int = 4
    text: Callable[[int], str] | None = None
    """What a row shows, in place of its value."""
    tip: str = ""
    editable: bool = False
    choices: Sequence[str] = ()
    """Edit with a drop-down list of these."""


@dataclass(frozen=True)
class CellStyle:
    """A colour is "#rrggbb" or the name of one in the theme, such as "muted" or "warning_tint"."""

    colour: str = ""
    background: str = ""
    bold: bool = False
    struck: bool = False
    tip: str = ""


Styler = Callable[[int, int], CellStyle | None]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


class ColumnModel(QAbstractTableModel):
    """`order` lists the rows as they are shown."""

    edited = Signal(int, int, object)

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[ViewColumn] = ()
        self.order = np.arange(0)
        self.styler: Styler | None = None
        self.row_labels: Sequence[Any] | np.ndarray | None = None

    def arrange(self, column: int, descending: bool) -> None:
        """Sort by a column, with empty cells last, or restore the given order with -1."""
        self.order = np.arange(len(self.columns[0].values) if self.columns else 0)
        if not 0 <= column < len(self.columns):
            return
        values = self.columns[column].values
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            keys = values.astype(float)
        else:
            texts = np.array([value.casefold() if isinstance(value, str) else "" for value in values], dtype=str)
            numbers = np.array([math.nan if isinstance(value, str | None) else value for value in values], dtype=float)
            ranks = np.unique(texts, return_inverse=True)[1] + np.nanmax(numbers, initial=0) + 1
            keys = np.where(texts == "", numbers, ranks)
        self.order = np.argsort(-keys if descending else keys, kind="stable")

    def shown_text(self, row: int, column: int) -> str:
        source = self.columns[column]
        if source.text:
            return source.text(row)
        value = source.values[row]
        if isinstance(value, float | np.floating):
            return significant(float(value), source.digits)
        return "" if isinstance(value, bool | np.bool_ | None) else str(value)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    @called_by_qt
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            shown = role == Role.DisplayRole and self.row_labels is not None and section < len(self.order)
            return str(self.row_labels[self.order[section]]) if shown else None  # type: ignore[index]
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.TextAlignmentRole:
            return _alignment(column.values[0] if len(column.values) else "")
        if role == Role.ToolTipRole:
            return tooltip(column.tip or column.header)
        return column.header if role == Role.DisplayRole else None

    @called_by_qt
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = int(self.order[index.row()]), index.column()
        if role == Role.DisplayRole:
            return self.shown_text(row, column)
        value = self.columns[column].values[row]
        if role == Role.TextAlignmentRole:
            return _alignment(value)
        if role == Role.CheckStateRole:
            states = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)
            return states[bool(value)] if isinstance(value, bool | np.bool_) else None
        if role == Role.EditRole:
            return f"{value:.12g}" if is_number(value) and not math.isnan(value) else self.shown_text(row, column)
        if role not in (Role.ForegroundRole, Role.BackgroundRole, Role.FontRole, Role.ToolTipRole):
            return None
        style = self.styler(row, column) if self.styler else None
        if role == Role.ToolTipRole:
            return tooltip(style.tip if style and style.tip else value if isinstance(value, str) else "")
        return _styled(style, role) if style else None

    @called_by_qt
    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        column = self.columns[index.column()] if index.isValid() else None
        if column is None or not (column.editable or column.choices):
            return flags
        ticked = isinstance(column.values[self.order[index.row()]], bool | np.bool_)
        return flags | (Qt.ItemFlag.ItemIsUserCheckable if ticked else Qt.ItemFlag.ItemIsEditable)

    @called_by_qt
    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            value = Qt.CheckState(value) == Qt.CheckState.Checked
        elif value == self.data(index, Role.EditRole):
            return False
        self.edited.emit(int(self.order[index.row()]), index.column(), value)
        return True


def _alignment(value: Any) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if is_number(value) else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def _styled(style: CellStyle, role: int) -> QFont | QColor | None:
    if role == Role.FontRole:
        font = QFont()
        font.setBold(style.bold)
        font.setStrikeOut(style.struck)
        return font
    colour = style.colour if role == Role.ForegroundRole else style.background
    return QColor(getattr(THEME.colours, colour, colour)) if colour else None
