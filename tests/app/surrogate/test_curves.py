import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt

from app.report.document import write_report
from app.surrogate.workspace import CLEAN, CROSS_VALIDATE, EVALUATE, LOAD, USE, SurrogateWorkspace
from core.study.study import Study
from tests.core.curves.fitted import curve_alone, with_a_number
from tests.core.curves.tables import HEADERS, long_rows, with_unloading, write


@pytest.fixture
def workspace(show, session):
    return show(SurrogateWorkspace(session))


@pytest.fixture
def step(workspace, settle):
    def step(index):
        workspace.go_to(index)
        settle()
        return workspace.current_page

    return step


def test_a_long_table_goes_from_its_file_to_a_verdict(workspace, step, session, settle, click, tmp_path):
    workspace.open_paths([write(tmp_path / "t.csv", HEADERS, long_rows(6))])
    assert step(LOAD).headline.text() == "Predict the curve 'stress' from 2 inputs."
    cleaning, (curve,) = step(CLEAN).curve_cleaning, session.modelling.table.curves
    cleaning.curves.view.clicked.emit(0, 7.7, curve.points(4)[1][-1])
    click(cleaning.exclude_button)
    assert session.modelling.choices.exclusions[0].rows == (4,)
    assert "Scored on 5 runs, each left out whole" in step(CROSS_VALIDATE).detail.text()
    page = step(EVALUATE)
    assert "stress curve" in page.headline.text() and page.curves.isVisible() and not page.tabs.isVisible()


def test_a_doubtful_table_is_asked_about_and_the_answer_can_be_taken_back(
    workspace, step, session, settle, qtbot, tmp_path
):
    rows = [row[1:] for row in long_rows(grid=lambda run: np.array([1.0, 2, 4, 8]))]
    workspace.open_paths([write(tmp_path / "t.csv", ["a", "b", "age", "d"], rows)])
    page = step(LOAD)
    settle()
    assert "12 curves along 'age'" in page.messages.text("curves") and page.along.isVisible()
    for key, count in ((Qt.Key.Key_Down, 12), (Qt.Key.Key_Up, 48)):
        qtbot.keyClick(page.along, key)
        settle()
        assert session.modelling.table.row_count == count


@pytest.mark.parametrize("fitted", [curve_alone, with_a_number])
def test_dragging_an_input_redraws_the_whole_curve(step, session, qtbot, fitted):
    session.load(Study.of(modelling=fitted()))
    page = step(USE)
    profiler = page.profile.profiler
    qtbot.waitUntil(lambda: bool(profiler.predicted))
    slider, before = profiler.sliders["load [kPa]"], profiler.point["load [kPa]"]
    start = QPoint(8 + (slider.width() - 16) * slider.value() // slider.maximum(), slider.height() // 2)
    qtbot.mousePress(slider, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(slider, end := start + QPoint(70, 0))
    qtbot.waitUntil(lambda: not profiler.work.busy)
    x, y, low, high = np.hstack(profiler.predicted[0].legs)
    assert profiler.point["load [kPa]"] > before + 20 and not session.modelling.use.point
    assert y[:13] == pytest.approx(with_unloading(*profiler.point.values(), x[:13]), abs=5) and (low <= high).all()
    qtbot.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=end)
    assert session.modelling.use.point == profiler.point
    assert profiler.view.isVisible() == page.tabs.isTabVisible(1) == (fitted is with_a_number)
    page.tabs.setCurrentWidget(page.predict)
    assert {"strain [%]", "stress predicted"} <= {column.header for column in page.predict.table.source.columns}


def test_a_number_and_a_curve_take_turns_on_the_evaluate_page(step, session):
    session.load(Study.of(modelling=with_a_number()))
    page = step(EVALUATE)
    for target, words in (("stress [kPa]", "The stress curve"), ("peak stress [kPa]", "peak stress")):
        page.pickers.targets.set_value(target)
        page.refresh()
        assert words in page.headline.text() and page.figures.count() > 3
        assert page.curves.isVisible() != page.tabs.isVisible() == ("peak" in target)


@pytest.mark.parametrize("fitted", [curve_alone, with_a_number])
def test_the_report_opens_with_the_verdict(qapp, tmp_path, fitted):
    write_report(Study.of(modelling=fitted()), tmp_path / "r.pdf")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "r.pdf").pages]
    assert "The stress curve is predicted to within" in pages[0] and "each left out whole" in " ".join(pages)
