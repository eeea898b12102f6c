import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.report.blocks import Heading, Paragraph
from app.report.regression import chapter
from app.screening.effects.page import EffectsPage
from app.screening.effects.regression_tab import TERMS
from core.benchmark.settings import BenchmarkSettings
from core.models.regression.choice import REGRESSION
from core.study.file import open_study, save_study
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner
from tests.app.report.chapters import printed


def open_tab(qtbot, tabs, index):
    qtbot.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(index).center())


def test_a_ticked_term_reaches_the_model_the_saved_study_and_the_report(show, session, settle, qtbot, click, tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(10, 20, (14, 2))
    y = x @ [3, 2] + random.normal(0, 0.5, 14)
    table = make_table("records", {"A": x[:, 0], "B": x[:, 1], "y": y})
    settings = BenchmarkSettings(("Ridge",), folds=3, repeats=1)
    session.edit("Load", modelling=Modelling(table, guess_choices(table, ["y"], ["A", "B"]), settings))
    page = show(EffectsPage(session))
    settle()
    assert not printed(chapter(session.study), "regression")
    tab = page.regression
    open_tab(qtbot, page.tabs, page.tabs.indexOf(tab))
    settle()
    assert page.headline.text().startswith("An equation of 2 terms")

    open_tab(qtbot, tab.views, TERMS)
    terms, basis = tab.terms.table, session.modelling.basis
    terms.setCurrentIndex(terms.source.index(terms.source.columns[0].values.index("A × B"), 1))
    qtbot.keyClick(terms, Qt.Key.Key_Space)
    settle()
    assert "3 terms" in page.headline.text() and tab.way.currentText() == "By hand" and session.modelling.basis == basis
    click(tab.use)
    settle()
    assert tab.in_use.isVisible() and not tab.use.isVisible() and tab.views.currentIndex() == TERMS

    session.store(modelling=run_steps(session.modelling, Runner(), (compare, evaluate)))
    save_study(session.study, tmp_path / "a.grainfit")
    study = open_study(tmp_path / "a.grainfit")
    (surrogate,) = study.modelling.surrogates
    columns = np.column_stack([np.ones(14), x, x.prod(axis=1)])
    assert surrogate.model == REGRESSION
    assert surrogate.predict(x) == pytest.approx(columns @ np.linalg.lstsq(columns, y)[0])
    assert np.array_equal(surrogate.interval(x), session.modelling.surrogates[0].interval(x))
    blocks = printed(chapter(study), "regression")
    assert (
        blocks[0] == Heading("Regression of y, the model in use")
        and Paragraph(tab.regression.equation(False)) in blocks
    )

    open_tab(qtbot, page.tabs, 0)
    assert page.headline.text().startswith("What moves y most")
