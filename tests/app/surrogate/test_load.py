import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.surrogate.load.column_list import KIND, NAME, ROLE, UNIT
from app.surrogate.load.page import LoadPage
from app.surrogate.load.preview import CELLS
from core.tables.writing import write_workbook

RUNS = "a [mm],<b>,c,out\n1.5,7,3,10\n2.5,9,1,failed\n4.1,2,8,14\n3.3,4,big,12\n0.2,8,6,19\n"


@pytest.fixture
def page(session, show):
    return show(LoadPage(session))


@pytest.fixture
def open_file(page, answers, click, settle, tmp_path):
    def open_file(text, name="runs.csv", button=None):
        (tmp_path / name).write_text(text)
        answers.files.append(tmp_path / name)
        click(button or page.open_button)
        settle()
        return tmp_path / name

    return open_file


def click_cell(qtbot, table, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    centre = table.visualRect(table.source.index(row, column)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, centre)


def test_a_doubtful_target_and_odd_cells_are_shown(page, open_file, click):
    open_file(RUNS)
    assert page.headline.text() == "Predict 'out' from 3 inputs."
    assert "'big' in row 4" in page.messages.text("rejected")
    click(page.messages.shown["rejected"].buttons[0])
    assert page.preview.currentIndex() == CELLS and list(page.preview.cells.source.columns[1].values) == [
        "big",
        "failed",
    ]
    click(page.messages.shown["doubts"].buttons[1])
    assert not page.messages.text("doubts") and page.session.modelling.targets == ("out",)


def test_doubts_are_shown_one_reason_at_a_time(page, open_file, click):
    open_file("a,b,hardness,c\n1.5,70,3,10\n1.6,9,1,11\n41,2,80,14\n1.3,4,2,92\n0.2,8,6,19\n")
    assert "Are 'a' and 'b' known before a run?" in page.messages.text("doubts")
    shown = []
    for _ in range(4):
        click(page.messages.shown["doubts"].buttons[0])
        shown.append((page.columns.selected, page.columns.why.text().partition(":")[0]))
    assert shown == [(["a", "b"], "Input"), (["hardness"], "Target"), (["c"], "Ignored"), (["a", "b"], "Input")]
    click(page.columns.role_buttons["input"])
    assert "known before a run? Ignore" not in page.messages.text("doubts")


def test_quick_changes_to_a_wide_table_are_all_kept(page, open_file, click, qtbot, settle):
    rows = [[f"c{n}x" for n in range(20)], *([str((n + 3) * row**2 % 97) for n in range(20)] for row in range(1, 30))]
    open_file("\n".join(map(",".join, rows)))
    for row, role in ((1, "block"), (2, "group")):
        click_cell(qtbot, page.columns.table, row, 0)
        click(page.columns.role_buttons[role])
    settle()
    choices = page.session.modelling.choices
    assert (choices.having("block"), choices.having("group")) == (("c1x",), ("c2x",))


def test_roles_kinds_and_units_are_edited(page, open_file, click, qtbot):
    open_file(RUNS)
    table = page.columns.table
    click_cell(qtbot, table, 0, NAME)
    click_cell(qtbot, table, 2, NAME, Qt.KeyboardModifier.ShiftModifier)
    click(page.columns.role_buttons["ignored"])
    assert page.session.modelling.choices.inputs == ()
    for field, key in ((ROLE, Qt.Key.Key_Home), (KIND, Qt.Key.Key_Down)):
        table.setCurrentIndex(table.source.index(1, field))
        qtbot.keyClick(table, Qt.Key.Key_F2)
        qtbot.keyClick(table.indexWidget(table.currentIndex()), key)
    table.setCurrentIndex(table.source.index(3, UNIT))
    qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    qtbot.keyClicks(editor, "kg")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: bool(page.session.modelling.choices.units))
    dataset = page.session.modelling.dataset("out")
    assert (dataset.target.unit, dataset.inputs[0].categories) == ("kg", ("2", "4", "7", "8", "9"))


def test_the_target_is_chosen_from_the_list(page, open_file, qtbot):
    open_file(RUNS)
    qtbot.keyClick(page.target, Qt.Key.Key_Home)
    assert page.session.modelling.targets == ("a [mm]",)


def test_an_ambiguous_file_is_settled_in_the_preview(page, open_file, settle, qtbot):
    open_file("a;b\n1;1.234\n2;2.500\n")
    assert "decimal mark" in page.messages.text(page.job) and page.session.modelling.table is None
    assert page.options.isVisible()
    qtbot.keyClick(page.options.choices["decimal"], Qt.Key.Key_End)
    settle()
    assert page.session.modelling.table.column("b").numbers.tolist() == [1234, 2500]
    assert not page.messages.text(page.job)


def test_pasting_and_stacking(page, click, settle):
    QGuiApplication.clipboard().setText("x\ty1\ty2\n1\t10\t11\n2\t21\t20\n3\t30\t31\n4\t41\t40\n")
    click(page.paste_button)
    settle()
    click(page.messages.shown["replicates"].buttons[0])
    settle()
    assert (page.session.modelling.targets, page.session.modelling.table.row_count) == (("y",), 8)
    click(page.stack_button)
    settle()
    assert page.session.modelling.table.headers == ("x", "y1", "y2")


def test_appending_and_reloading(page, open_file, click, settle):
    path = open_file(RUNS)
    open_file("out,c,<b>,a [mm]\n1,2,3,4\n", "more.csv", page.append_button)
    path.write_text(RUNS + "9,9,9,9\n")
    click(page.reload_button)
    settle()
    assert page.session.modelling.table.column("out").numbers[-2:].tolist() == [9, 1]
    open_file("other,columns\n1,2\n", "bad.csv", page.append_button)
    assert "bad.csv has no column" in page.messages.text(page.job) and page.session.modelling.table.row_count == 7


def test_sheets(page, tmp_path, settle, qtbot):
    sheets = {name: (["a", "b"], [[n, n * start] for n in range(2, 6)]) for name, start in (("May", 2), ("June", 3))}
    write_workbook(tmp_path / "book.xlsx", sheets)
    page.open_paths([tmp_path / "book.xlsx"])
    for key, last in ((Qt.Key.Key_Down, [15]), (Qt.Key.Key_End, [15, 4, 6, 8, 10])):
        settle()
        qtbot.keyClick(page.sheet, key)
        settle()
        assert page.session.modelling.table.column("b").numbers[3:].tolist() == last
