import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from app.widgets.table import DataTable, ViewColumn

LEFT = Qt.MouseButton.LeftButton


def columns(sizes=(10.0, math.nan, 9.123456789)):
    return [
        ViewColumn("=name", ["b", "=1+1", "A"], editable=True),
        ViewColumn("size", np.array(sizes)),
        ViewColumn("use", [True, False, True], editable=True),
        ViewColumn("role", ["input", "input", "target"], choices=("input", "target")),
    ]


@pytest.fixture
def table(show):
    table = DataTable()
    table.set_columns(columns())
    return show(table)


def click_header(qtbot, table, column):
    header = table.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 30, 10))


def click_cell(qtbot, table, position, column):
    area = table.visualRect(table.model().index(position, column))
    qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(area.left() + 10, area.center().y()))


def shown(table, column):
    return [table.model().index(position, column).data() for position in range(3)]


def test_numbers_sort_as_numbers_with_empty_cells_last_and_a_third_click_restores(qtbot, table):
    for expected in (["9.123", "10.00", ""], ["10.00", "9.123", ""], ["10.00", "", "9.123"]):
        click_header(qtbot, table, 1)
        assert shown(table, 1) == expected


def test_text_sorts_whatever_its_case(qtbot, table):
    click_header(qtbot, table, 0)
    assert shown(table, 0) == ["=1+1", "A", "b"]


def test_the_selection_follows_its_rows_through_sorting_and_new_values(qtbot, table):
    click_header(qtbot, table, 1)
    with qtbot.waitSignal(table.rows_selected) as selected:
        click_cell(qtbot, table, 0, 1)
    assert selected.args == [[2]]
    with qtbot.assertNotEmitted(table.rows_selected):
        table.set_columns(columns((1.0, 2.0, 3.0)))
    assert table.selected_rows() == [2]


def test_copy_gives_excel_full_numbers_and_text_that_is_no_formula(qtbot, table):
    table.select_rows([1, 2])
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    lines = [line.split("\t")[:2] for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines == [["'=name", "size"], ["'=1+1", ""], ["A", "9.123456789"]]


def test_edits_name_the_row_as_it_was_given(qtbot, table):
    edits = []
    table.edited.connect(lambda *edit: edits.append(edit))
    click_header(qtbot, table, 1)
    click_cell(qtbot, table, 0, 2)
    click_cell(qtbot, table, 0, 0)
    qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    qtbot.keyClicks(editor, "C")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()
    click_cell(qtbot, table, 0, 3)
    popup = table.indexWidget(table.currentIndex()).view()
    qtbot.keyClick(popup, Qt.Key.Key_Up)
    qtbot.keyClick(popup, Qt.Key.Key_Return)
    assert edits == [(2, 2, False), (2, 0, "C"), (2, 3, "input")]


def test_cells_are_edited_ticked_and_chosen_with_keys(qtbot, qapp, table):
    edits, key = [], Qt.Key
    table.edited.connect(lambda *edit: edits.append(edit))
    table.setFocus()
    table.setCurrentIndex(table.source.index(0, 0))
    for each in ("x", key.Key_Return, key.Key_Right, key.Key_Right, key.Key_Space, key.Key_Right, key.Key_Space):
        qtbot.keyClick(QApplication.focusWidget(), each)
        qapp.processEvents()
    for each in (key.Key_Down, key.Key_Return):
        qtbot.keyClick(table.indexWidget(table.currentIndex()).view(), each)
    assert edits == [(0, 0, "x"), (0, 2, False), (0, 3, "target")]


def test_the_menu_sorts_by_the_current_column_up_then_down(table):
    table.setCurrentIndex(table.source.index(0, 1))
    for expected in (["9.123", "10.00", ""], ["10.00", "9.123", ""]):
        table.actions()[-1].trigger()
        assert shown(table, 1) == expected


def test_a_header_that_does_not_fit_loses_its_middle(table):
    def picture(header):
        table.set_columns([ViewColumn(header, [1.0])])
        table.setColumnWidth(0, 150)
        return table.horizontalHeader().grab().toImage()

    cut = picture("Coefficient of rolling friction between particle and wall")
    text = table.horizontalHeader().fitted_text(0)
    assert text.startswith("Coeffic") and "…" in text and text.endswith("and wall") and picture(text) == cut
