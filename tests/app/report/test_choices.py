from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt

from app.cli.dispatch import dispatch
from app.plots.geometry.extents import ranges
from app.report import document
from app.report.chapter import Finding
from app.report.dialog import save_report
from app.report.document import Report, report_of
from app.report.first_page import first_page
from app.report.typesetting.flow import depth
from app.report.zooms import zoomed, zooms_in
from app.surrogate.workspace import EVALUATE
from core.numbers import difference
from core.optimisation.problem.constraints import read_constraints
from core.optimisation.problem.region import Region
from core.study.experiment import Screening
from core.study.file import open_study, save_study
from core.study.modelling_steps import finished
from core.study.report_options import FIRST_PAGE, ReportOptions, Shown
from core.study.study import Study
from core.tables.dataset import Variable
from core.wording import on_one_line, said_once
from core.workers.tasks import Runner
from tests.app.report.chapters import page_texts
from tests.core.prediction.beds import TIME, beds, fitted
from tests.core.study.saved import STUDY

pytestmark = pytest.mark.usefixtures("qapp")


def test_the_first_page_answers_and_the_operator_has_the_last():
    first, *others, last = page_texts(open_study(STUDY))
    assert len(others) <= 6 and last.startswith("Settings sheet")
    assert first.index("should give") < first.index("How far to trust it") < first.index("What to do next")
    assert "Importance (SHAP)" not in " ".join(others) and "Standing" not in " ".join(others)


@pytest.mark.parametrize("seen", [False, True])
def test_the_first_page_says_once_what_matters_most(seen):
    x = np.random.default_rng(0).uniform(size=(3, 30))
    study = Study.of(modelling=fitted({"gap": x[0], "tilt": x[1], "wear": 9 * x[0] + x[1] + x[2] / 9}, ("wear",)))
    first = page_texts(finished(study.with_parts(screening=Screening(effects_seen=seen)), Runner()))[0]
    assert first.count("most is gap") == 1 and ("What moves wear most" in first) == seen


def test_many_responses_are_summarised_and_each_poor_model_is_named():
    random = np.random.default_rng(0)
    x = random.uniform(size=(3, 40))
    results = {f"result{i}": (i < 2) * 9 * x[i % 3] + random.normal(size=40) / 4 for i in range(8)}
    modelling = fitted({f"setting{i}": column for i, column in enumerate(x)} | results, tuple(results))
    report = Report(Study.of(modelling=modelling))
    pages = report.layout.pages(report.document(report.printed()))
    assert len(pages) <= 8 and min(map(depth, pages)) > 0.3 * report.layout.frame.height()
    opening = " ".join(page_texts(Study.of(modelling=modelling))[:2]).split("Scores on runs")[0]
    assert "Do not rely on predictions of result2, result3, result4, result5, result6 and result7:" in opening
    assert "result1" not in opening and "good for 2 and poor for 6" in opening


def test_a_section_that_has_no_room_leaves_its_cautions(monkeypatch):
    monkeypatch.setattr(document, "MOST_PAGES", 0)
    x = np.repeat(np.linspace(0, 1, 15), 2)
    modelling = fitted({"gap": x, "wear [%]": 9 * x + np.tile([0, 0.2], 15)}, ("wear [%]",))
    (page,) = page_texts(Study.of(modelling=modelling))
    assert "Replicates at 15 settings scatter by 0.14 points" in page and "Row ledger" not in page


def test_the_response_that_was_picked_in_the_window_leads(window, session, settle, qtbot):
    session.load(Study.of(modelling=beds()))
    (workspace := window.show_workspace("surrogate")).go_to(EVALUATE)
    settle()
    qtbot.keyClick(workspace.page(EVALUATE).pickers.targets, Qt.Key.Key_Down)
    assert session.study.report.shown == Shown(response=TIME)
    assert Report(session.study).findings[0].title == f"Predicting {beds().surrogates[1].target.name}"


def test_ticks_and_comments_reach_the_preview_and_the_study(window, session, qtbot, click, tmp_path):
    session.load(Study.of(modelling=beds()))
    dialog = save_report(session, window)
    sections = dialog.sections.list
    qtbot.waitUntil(lambda: "pages" in dialog.length.text(), timeout=80_000)
    usual = len(dialog.pages.pictures)
    (item,) = sections.findItems("SHAP", Qt.MatchFlag.MatchContains)
    assert item.checkState() == Qt.CheckState.Unchecked
    qtbot.keyClicks(dialog.sections.comment, "=1+1 <i>")
    box = QPoint(12, sections.visualItemRect(item).center().y())
    qtbot.mouseClick(sections.viewport(), Qt.MouseButton.LeftButton, pos=box)
    qtbot.waitUntil(lambda: "pages" in dialog.length.text(), timeout=80_000)
    assert len(dialog.pages.pictures) > usual
    click(dialog.close_button)
    save_study(session.study, tmp_path / "a.grainfit")
    reopened = open_study(tmp_path / "a.grainfit")
    assert (reopened.report.sections, reopened.report.comments) == ({"shap": True}, {FIRST_PAGE: "=1+1 <i>"})
    assert "=1+1 <i>" in page_texts(reopened)[0]


def test_the_command_lists_the_sections_and_refuses_others(tmp_path, capsys):
    study = replace(open_study(STUDY), report=ReportOptions(sections={"data": False}))
    save_study(study, path := tmp_path / "a.grainfit")
    assert dispatch(["report", str(path), "--list", "--with", "shap"]) == 0
    out = capsys.readouterr().out
    assert "[x] shap" in out and "[ ] data" in out
    assert dispatch(["report", str(path), "--list", "--with", "shop"]) == 2
    assert "no section 'shop'" in capsys.readouterr().err


def test_a_gap_between_per_cents_is_in_points():
    assert [difference(5.8, unit, 2) for unit in ("%", "wt%", "%/h", "N")] == [*["5.8 points"] * 2, "5.8 %/h", "5.8 N"]


def test_a_clause_is_not_repeated_and_a_headline_is_cut_to_a_line():
    remarks = [("a", "Allow for about 7.2 t/h, then."), ("b", "Allow for about 3. Or not."), ("c", "Stopped.")]
    remarks += [("d", "Allow for about 0.5 points, then."), ("e", "Stopped.")]
    assert said_once(remarks) == [
        "Allow for about 7.2 t/h for a and 0.5 points for d, then.",
        "Allow for about 3 for b. Or not.",
        "c and e: Stopped.",
    ]
    assert on_one_line("It gives ", ["x" * 40] * 9) == f"It gives {'x' * 40} and {'x' * 40}. The table gives 7 more."


@pytest.mark.parametrize("limit", ["a + 2*c <= 70", "a / b <= 1.1"])
def test_a_recipe_on_the_edge_of_a_constraint_is_in_round_numbers(limit):
    factors = [Variable(name, name) for name in "abc"]
    constraints = [each for text in ("a + b + c = 100", limit) for each in read_constraints(text, factors)]
    ends = {"low": np.array([20, 30, 5]), "high": np.array([60, 70, 20])}
    region = Region(factors, **ends, levels={}, constraints=constraints, fineness=300)
    x = region.settings(np.random.default_rng(1).random((500, 3)))
    assert x == pytest.approx(x.round(2), abs=1e-9) and x.sum(axis=1) == pytest.approx(100)
    assert not region.breaches(x).any()


def test_cautions_that_the_first_page_cannot_hold_follow_it():
    cautions = [f"Caution {number}." for number in range(6)]
    page, rest = first_page([Finding(title="Trial", answer="It works.")], cautions, [])
    assert [block.text for block in page[-5:]] == [*cautions[:4], "Read the 2 further cautions after this page too."]
    assert rest[-1].items == cautions[4:]


def test_a_zoom_reaches_the_report_with_a_note_and_ends_with_show_all(window, session, settle, qtbot):
    session.load(Study.of(modelling=beds()))
    (workspace := window.show_workspace("surrogate")).go_to(EVALUATE)
    settle()
    view = workspace.page(EVALUATE).accuracy.views[0]
    qtbot.waitUntil(lambda: bool(view.panels()))
    view.zoom(0.25)
    seen, zooms = view.panels()[0].canvas, zooms_in(window)
    assert ranges([zoomed(view.drawing, view.drawing, zooms)]) == (seen.x_range, seen.y_range)
    pages = PdfReader(BytesIO(report_of(session.study, zooms))).pages
    assert sum(" ".join(page.extract_text().split()).count("Some data lie outside") for page in pages) == 1
    view.zoom(100)
    assert not zooms_in(window)


def test_the_dialog_shows_every_sections_name_on_a_small_screen(window, session, qtbot):
    session.load(open_study(STUDY))
    dialog = save_report(session, window)
    dialog.resize(850, 450)
    qtbot.waitUntil(lambda: "pages" in dialog.length.text(), timeout=80_000)
    names = dialog.sections.list
    assert dialog.width() == 850 and names.sizeHintForColumn(0) <= names.viewport().width()
    assert dialog.pages.widget().place(0).right() < dialog.pages.viewport().width()
    dialog.reject()
