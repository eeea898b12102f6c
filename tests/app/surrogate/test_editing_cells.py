import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from app.report.data import data_section
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.tables.cleaning.outliers import exclude
from core.tables.editing import edit_cells
from core.tables.updating import append_rows, reload_table

CONTROL = Qt.KeyboardModifier.ControlModifier
FACTORS = FactorRow("speed", "rpm", "10", "30", "3"), FactorRow("binder", levels="PVP; HPC; starch")


@pytest.fixture
def user(qtbot, qapp, settle):
    class User:
        def click(self, grid, row, column):
            index = grid.source.index(row, column)
            grid.scrollTo(index)
            qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(index).center())

        def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
            qtbot.keyClick(QApplication.focusWidget(), key, modifier)
            qapp.processEvents()
            settle()

        def type(self, *texts):
            for text in texts:
                for character in text:
                    qtbot.keyClick(QApplication.focusWidget(), character)
                self.press(Qt.Key.Key_Return)

        def paste(self, text):
            QGuiApplication.clipboard().setText(text)
            self.press(Qt.Key.Key_V, CONTROL)

    return User()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "runs.csv"
    rows = [f"{10 + run},{run * 7 % 5},{433 if run == 12 else 2 + run / 8}" for run in range(24)]
    path.write_text("\n".join(["speed [rpm],gap [mm],yield", *rows]))
    return path


@pytest.fixture
def surrogate(window, settle, path):
    workspace = window.show_workspace("surrogate")
    workspace.open_paths([path])
    settle()
    return workspace


def plan(session, **settings):
    design = DesignSettings(factors=FACTORS, responses=("dust [g]", "wear"), kind="full", **settings)
    session.edit_planning("Plan", design=design, sheet=make_run_sheet(design))


@pytest.fixture
def runs(window, session, settle):
    plan(session)
    window.show_workspace("plan").go_to(2)
    settle()
    return window.places.workspace.current_page


def column(session, header):
    table = session.modelling.table
    return [table.column(header).text(row) for row in range(table.row_count)]


def test_a_mistyped_value_is_corrected_from_its_finding(surrogate, session, user, settle, click, path):
    basis, content = session.modelling.basis, path.read_bytes()
    surrogate.go_to(1)
    settle()
    page = surrogate.current_page
    click(next(each for each in page.findings.shown if "mistyped" in each.label.text()).buttons[0])
    user.type("3,5")
    assert column(session, "yield")[12] == "3.5" and session.modelling.basis != basis
    assert "it was '433'" in page.table.source.styler(12, 1).tip
    assert page.ledger.shown[-1].label.text() == "Row 13, 'yield': 433 changed to 3.5."
    assert data_section(session.modelling.table, session.modelling.choices)[-1].rows == [["13", "yield", "433", "3.5"]]
    user.press(Qt.Key.Key_Z, CONTROL)
    assert session.modelling.basis == basis and path.read_bytes() == content


def test_a_true_but_outlying_input_is_confirmed_and_then_counts(surrogate, session, settle, click):
    table, choices = edit_cells(session.modelling.table, session.modelling.choices, {"speed [rpm]": {5: "900"}})
    session.edit_modelling("Type", table=table, choices=choices)
    surrogate.go_to(1)
    settle()
    page, basis = surrogate.current_page, session.modelling.basis
    assert np.isnan(session.modelling.dataset("yield").x[5, 0])
    click(next(each for each in page.findings.shown if "'speed' is 900" in each.label.text()).buttons[1])
    settle()
    assert session.modelling.dataset("yield").x[5, 0] == 900 and session.modelling.basis != basis
    assert [each.label.text()[:6] for each in page.findings.shown if "mistyped" in each.label.text()] == ["Row 13"]
    confirmed = reload_table(table, session.modelling.choices)
    assert "confirmed as true: 900 in 'speed [rpm]'" in str(data_section(*confirmed))
    page.confirmed.shown["values"].buttons[0].click()
    assert session.modelling.basis == basis


def test_blocks_are_pasted_in_the_order_in_view_cleared_and_taken_back(surrogate, session, user):
    page, basis = surrogate.current_page, session.modelling.basis
    grid = page.preview.rows
    grid.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    user.click(grid, 0, 2)
    user.paste("0,5\r\n\r\nfailed\r\n")
    assert [column(session, "yield")[row] for row in (12, 23, 22)] == ["0.5", "", "failed"]
    assert grid.source.order[0] == 12
    user.click(grid, 23, 2)
    user.paste("1\n2\n")
    assert "room for 1" in page.messages.text("cells") and column(session, "yield")[0] == "2"
    user.press(Qt.Key.Key_Delete)
    assert column(session, "yield")[0] == ""
    user.press(Qt.Key.Key_A, CONTROL)
    page.editor.take_back_action.trigger()
    assert session.modelling.basis == basis


def test_a_clash_with_the_file_stops_the_rerun_and_is_asked_about(surrogate, session, user, settle, click, path):
    page = surrogate.current_page
    user.click(page.preview.rows, 12, 2)
    user.type("3.5")
    path.write_text(path.read_text().replace("433", "3.6"))
    surrogate.reloader.reload()
    settle()
    assert surrogate.index == 0 and "where the file has 3.6" in page.messages.text("set aside")
    click(page.messages.shown["set aside"].buttons[0])
    assert column(session, "yield")[12] == "3.5" and not page.messages.text("set aside")


def test_results_typed_into_the_run_sheet_lead_to_the_effects(runs, window, session, user, settle, click):
    assert runs.headline.text() == "0 of 9 runs done." and session.modelling.table is None
    speeds = session.planning.sheet.x[:, 0]
    user.type(f"{speeds[0] / 2:g}", f"{speeds[1] / 2:g}")
    choices = session.modelling.choices
    assert (choices.inputs, choices.targets, choices.doubts) == (("speed [rpm]", "binder"), ("dust [g]",), ())
    user.paste(
        "\n".join(f"{speed / 2 + run / 100:.2f}\t{run}".replace(".", ",") for run, speed in enumerate(speeds[2:]))
    )
    assert runs.headline.text() == "9 of 9 runs done." and session.modelling.targets == ("dust [g]", "wear")
    np.testing.assert_allclose(session.modelling.table.column("dust [g]").numbers, speeds / 2, atol=0.07)
    click(window.places.workspace.next_button)
    settle()
    assert "speed" in window.places.workspace.current_page.headline.text()


def test_a_changed_design_leaves_typed_results_alone(runs, window, session, user, click):
    user.type("1.5", "failed")
    assert runs.headline.text() == "2 of 9 runs done, of which 1 failed."
    user.click(runs.grid, 0, 1)
    user.type("21")
    runs.editor.take_back_all()
    assert "21" not in column(session, "speed [rpm]")
    plan(session, replicates=2)
    assert "9 runs that this table lacks" in runs.messages.text("design")
    click(runs.messages.shown["design"].buttons[0])
    assert column(session, "dust [g]") == ["1.5", "failed", *[""] * 16] and not runs.messages.text("design")
    plan(session, replicates=3)
    click(runs.messages.shown["design"].buttons[1])
    assert window.places.workspace.current_page.headline.text() == "0 of 27 runs done."
    assert session.study.modellings[0].table.row_count == 18


def test_results_typed_here_join_those_typed_into_the_saved_sheet(
    runs, session, user, click, settle, answers, tmp_path
):
    path = tmp_path / "sheet.xlsx"
    answers.files.extend([path, path])
    user.type("1.5")
    click(runs.save_button)
    settle()
    user.click(runs.grid, 1, 4)
    user.type("2.5")
    book = openpyxl.load_workbook(path)
    book.active["E4"] = 3.5
    book.save(path)
    click(runs.load_button)
    settle()
    assert column(session, "dust [g]") == ["1.5", "2.5", "3.5", *[""] * 6]
    assert session.modelling.targets == ("dust [g]",) and not session.modelling.table.set_aside


def test_only_added_rows_are_deleted_and_edits_and_exclusions_follow(surrogate, session, user, path):
    added = append_rows(
        session.modelling.table, [{"speed": 50 + run, "gap": "wide" if run == 0 else 1} for run in range(3)]
    )
    table, choices = edit_cells(added, session.modelling.choices, {"yield": {12: "3.5", 24: "7", 26: "9"}})
    session.edit_modelling("Add", table=table, choices=exclude(choices, [3, 24, 25], "spilt"))
    page = surrogate.current_page
    page.preview.rows.select_rows([23, 24])
    assert not page.editor.delete_action.isVisible()
    user.click(page.preview.rows, 24, 0)
    assert page.editor.delete_action.isVisible()
    page.editor.delete_action.trigger()
    for table, choices in (now := (session.modelling.table, session.modelling.choices), reload_table(*now)):
        assert table.column("speed [rpm]").numbers[23:].tolist() == [33, 51, 52] and table.added_rows == 2
        assert [table.column("yield").text(row) for row in (12, 24, 25)] == ["3.5", "", "9"]
        assert [each.rows for each in choices.exclusions] == [(3, 24)] and not table.column("gap [mm]").spellings
