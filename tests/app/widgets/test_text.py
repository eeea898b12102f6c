from app.widgets.layout import Scrolled, column
from app.widgets.table import DataTable, ViewColumn
from app.widgets.text import Label
from app.widgets.text_table import TextTable

NAME = "Коэффициент_трения_" * 4 + "x" * 80
SENTENCE = "Straight-line trends in very long tables, by stochastic gradient descent."


def narrowed(widget, qapp):
    widget.resize(400, 300)
    qapp.processEvents()
    return widget


def test_a_long_name_without_spaces_wraps_and_reads_back_unchanged(show, qapp):
    label = Label(f"Saved {NAME}.")
    assert narrowed(show(Scrolled(column(label))), qapp).horizontalScrollBar().maximum() == 0
    assert label.text() == f"Saved {NAME}."


def test_wide_columns_shrink_to_save_scrolling_sideways(show, qapp):
    table = show(DataTable())
    table.set_columns([ViewColumn("Name", [NAME]), ViewColumn("Other name", [NAME]), ViewColumn("Size", [123456.0])])
    assert narrowed(table, qapp).horizontalScrollBar().maximum() == 0
    assert table.columnWidth(2) > table.fontMetrics().horizontalAdvance("123,456")


def test_sentences_in_a_table_wrap(show, qapp):
    table = show(TextTable())
    table.set_columns([ViewColumn("Model", ["SGD", "Ridge"]), ViewColumn("When", [SENTENCE * 2, "Short."])])
    assert narrowed(table, qapp).horizontalScrollBar().maximum() == 0
    assert table.rowHeight(0) >= 3 * table.fontMetrics().height() > table.rowHeight(1)


def test_a_column_widens_for_a_long_text_that_scrolls_into_view(show, qapp, qtbot):
    table, texts = show(DataTable()), ["used"] * 1000
    texts[501] = "flagged as unusual"
    table.set_columns([ViewColumn(f"{number}", texts) for number in range(20)])
    narrowed(table, qapp).select_rows([501])
    qtbot.waitUntil(lambda: table.columnWidth(0) > table.fontMetrics().horizontalAdvance(texts[501]))
