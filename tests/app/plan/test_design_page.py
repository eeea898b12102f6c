import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication

from app.plan.design_page import DesignPage
from app.plan.factors_page import FactorsPage
from app.report.blocks import Facts, Paragraph
from app.report.trials import design_section, run_sheet_section
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.study.experiment import Planning
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.making import make_table
from tests.app.cell_typing import click_cell, type_keys


@pytest.fixture
def design(show, session):
    session.store(planning=Planning(DesignSettings(kind="orthogonal")))
    return show(DesignPage(session))


@pytest.fixture
def page(show, session, design):
    return show(FactorsPage(session))


def test_factors_are_typed_as_in_a_spreadsheet(page, design, qtbot, session, settle):
    click_cell(qtbot, page.factors, 0, 0)
    type_keys(qtbot, "speed\trpm\t100\n")
    settle()
    assert "'speed' needs a low and a high" in page.problems.text("factors") and not design.save_button.isEnabled()
    click_cell(qtbot, page.factors, 0, 3)
    type_keys(qtbot, "300\t3\t<b>\t\t\t\tsteel; rubber\n")
    settle()
    factors = (FactorRow("speed", "rpm", "100", "300", "3"), FactorRow("<b>", levels="steel; rubber"))
    assert session.study.planning.design.factors == factors
    assert "6 runs for 2 factors" in design.headline.text() and not page.problems.shown


def test_typing_starts_in_the_first_cell_without_a_click(page, qtbot, session):
    page.factors.setFocus(Qt.FocusReason.TabFocusReason)
    QApplication.processEvents()
    type_keys(qtbot, "speed\trpm\n")
    assert session.study.planning.design.factors == (FactorRow("speed", "rpm"),)


def test_a_block_pasted_from_excel_can_be_removed_and_undone(page, design, qtbot, session, settle, click):
    QGuiApplication.clipboard().setText("name\tlow\thigh\tlevels\r\na\t0\t1\t2\r\nb\t0,5\t1,5\t3\r\nc\t1\t2\t2\r\n")
    click_cell(qtbot, page.factors, 0, 0)
    qtbot.keySequence(page.factors, QKeySequence(QKeySequence.StandardKey.Paste))
    settle()
    assert sorted(set(session.study.planning.sheet.x[:, 1])) == [0.5, 1, 1.5]
    click_cell(qtbot, page.factors, 1, 0)
    click(page.remove_button)
    settle()
    assert design.sheet.source.rowCount() == 4
    session.history.undo()
    assert not design.save_button.isEnabled() and design_section(session.study) == []
    settle()
    assert design.sheet.source.rowCount() == 12


def test_the_template_is_resized_saved_and_reported(page, design, qtbot, session, settle, click, answers, tmp_path):
    click(page.template_button)
    settle()
    assert "L50" in design.headline.text()
    qtbot.keyClick(design.sizes, Qt.Key.Key_Down)
    settle()
    answers.files.append(tmp_path / "runs.xlsx")
    click(design.save_button)
    settle()
    header, *rows = openpyxl.load_workbook(tmp_path / "runs.xlsx").active.values
    assert header[-2:] == ("efficiency [%]", "time [s]")
    assert [list(row[1:-3]) for row in rows] == session.study.planning.sheet.x.tolist() and len(rows) == 125
    (_, levels), (runs,) = design_section(session.study), run_sheet_section(session.study)
    assert levels.rows[0] == ("amplitude [mm]", "2; 3; 4; 5; 6") and len(runs.rows) == 125
    qtbot.keyClicks(design.kind, "Latin")
    settle()
    assert design.runs.isVisible() and design.runs.value() == 70


def test_a_log_factor_and_a_constraint_are_typed_once_and_come_back_with_the_results(
    window, qtbot, session, settle, click, answers, tmp_path
):
    workspace, path = window.show_workspace("plan"), tmp_path / "runs.xlsx"
    page = workspace.current_page
    click_cell(qtbot, page.factors, 0, 0)
    type_keys(qtbot, "k\t\t1\t4\t\ta\t\t2\t6\n")
    click_cell(qtbot, page.factors, 0, 5)
    qtbot.keyClick(page.factors, Qt.Key.Key_Space)
    assert page.factors.source.shown_text(0, 9) == "1; 2; 4"
    click(page.constraints)
    type_keys(qtbot, "k * b <= 20\n")
    assert "'b'" in page.problems.text("factors")
    page.constraints.selectAll()
    type_keys(qtbot, "k * a <= 20")
    click(workspace.next_button)
    settle()
    design = workspace.current_page
    design.kind.setCurrentText("Orthogonal array")
    settle()
    assert "breaks 'k * a <= 20'" in design.problems.text("constraints")
    click(design.problems.shown["constraints"].buttons[0])
    settle()
    assert not design.problems.shown and session.planning.sheet.x.prod(axis=1).max() <= 20
    answers.files.append(path)
    click(design.save_button)
    settle()
    book = openpyxl.load_workbook(path)
    for cells in list(book.active.rows)[1:]:
        cells[-1].value = 2 * cells[2].value + np.log(cells[1].value)
    book.save(path)
    workspace.open_paths([path])
    settle()
    assert session.modelling.dataset("result").logged == (0,)


def test_the_sheet_is_saved_as_the_list_of_factors_was_written(page, design, settle, click, answers, tmp_path):
    (tmp_path / "list.csv").write_text("name;low;high;log\nk;0,1;10;yes\n")
    answers.files.extend([tmp_path / "list.csv", tmp_path / "runs.csv"])
    click(page.list_button)
    settle()
    click(design.save_button)
    settle()
    assert ";0,1;" in (tmp_path / "runs.csv").read_text(encoding="utf-8-sig")


def test_calculators_answer_and_reach_the_report(page, qtbot, session, settle, click, answers, tmp_path):
    click(page.calculators_button)
    dialog = page.calculators
    shares, sieves, *_ = dialog.calculators.values()
    for field, text in zip(shares.fields.values(), ("80", "90"), strict=True):
        qtbot.keyClicks(field, text)
    assert "swapped" in shares.messages.text("problem") and shares.answer is None
    path = tmp_path / "sieves.csv"
    path.write_text("sieve [mm],feed [g],oversize [g]\n40,10,10\n20,30,30\n10,100,8\npan,60,2\n")
    qtbot.mouseClick(dialog.tabs.tabBar(), Qt.MouseButton.LeftButton, pos=dialog.tabs.tabBar().tabRect(1).center())
    answers.files.append(path)
    click(sieves.open_button)
    settle()
    qtbot.keyClicks(next(iter(sieves.fields.values())), "20")
    assert sieves.figure.text() == "Screening efficiency: 93.75 %"
    click(dialog.keep_button)
    (facts,) = (block.facts for block in design_section(session.study) if isinstance(block, Facts))
    assert facts[0][1].startswith("93.75 %")


def test_the_report_describes_the_plan_only_if_the_results_follow_it():
    design = DesignSettings(tuple(FactorRow(name, "", "1", "3") for name in "ABC"))
    sheet = make_run_sheet(design)

    def reported(x, names="ABC"):
        trials = Modelling(make_table("trials", dict(zip(names, x.T, strict=True))))
        blocks = design_section(Study().with_parts(planning=Planning(design, sheet), modelling=trials))
        return " ".join(block.text for block in blocks if isinstance(block, Paragraph))

    assert reported(sheet.x[::-1]) == "Orthogonal array L9: 9 runs in random order."
    assert reported(np.vstack([sheet.x[:6], [2.5, 1, 1]])).endswith("holds 6 of the planned runs, and 1 other run.")
    for other in (reported(sheet.x, "ABD"), reported(2 * sheet.x), reported(sheet.x[:, [0, 0, 1]])):
        assert "do not follow" in other and "random order" not in other
