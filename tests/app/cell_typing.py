"""Typing into a table's cells, as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication


def click_cell(qtbot, table, row, column):
    middle = table.visualRect(table.source.index(row, column)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)


def type_keys(qtbot, text):
    for key in text:
        qtbot.keyClick(QApplication.focusWidget(), {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(key, key))
        QApplication.processEvents()
