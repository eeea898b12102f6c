import threading
from dataclasses import replace

import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

from app.plots import layers
from app.surrogate.use import profiler as profiler_module
from core.granular.packing import SizeClass
from core.study.modelling_steps import compare, evaluate, run_steps
from core.study.study import Study
from core.tables.reading.files import read_table
from core.workers.tasks import Runner
from tests.app.plots.mouse import click_at, drag, pixel_of
from tests.app.surrogate.runs import ANGLE, modelling_of, write_runs
from tests.core.prediction.beds import BINDER, FRICTION, SIZE, TIME, beds, fitted, packing, time

ROWS = f"note\t{BINDER}\t{FRICTION}\t{SIZE}\nfirst\twet\t0.5\t3\nsecond\tdry\t0.5\t30\n"


@pytest.fixture
def page(window, session, qtbot):
    point = {SIZE: 3.0, FRICTION: 0.5, BINDER: "dry"}
    session.load(Study.of(modelling=replace(beds(), use=replace(beds().use, point=point))))
    workspace = window.show_workspace("surrogate")
    workspace.go_to(len(workspace.steps) - 1)
    page = workspace.current_page
    qtbot.waitUntil(lambda: page.profile.profiler.profile is not None)
    return page


@pytest.fixture
def open_tab(page, qtbot, settle):
    def open_tab(tab):
        bar = page.tabs.tabBar()
        qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(page.tabs.indexOf(tab)).center())
        settle()
        return tab

    return open_tab


@pytest.fixture
def enter(qtbot):
    def enter(field, text):
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)

    return enter


@pytest.fixture
def enter_cell(qtbot, qapp, enter):
    def enter_cell(table, line, place, text):
        table.setCurrentIndex(index := table.source.index(line, place))
        qtbot.keyClick(table, Qt.Key.Key_F2)
        enter(table.indexWidget(index), text)
        qapp.processEvents()

    return enter_cell


def readings(qtbot, profiler):
    qtbot.waitUntil(lambda: not profiler.work.busy)
    return [float(value.text().removesuffix(" s")) for value, _ in profiler.readouts]


def shown(table):
    return {column.header: list(column.values) for column in table.source.columns}


def test_dragging_one_input_moves_every_target_and_is_one_step_to_undo(page, session, qtbot):
    profiler = page.profile.profiler
    drag(profiler.view, (0.5, 0.58), (0.2, 0.58), chart=1, release=False)
    assert readings(qtbot, profiler) == pytest.approx([packing(3, 0.2), time(3, 0.2)], rel=0.004)
    assert session.study.modelling.use.point[FRICTION] == 0.5
    size_curve = next(layer for layer in profiler.view.drawing.charts[3].layers if isinstance(layer, layers.Line))
    assert size_curve.y == pytest.approx(time(size_curve.x, 0.2), abs=0.04)
    qtbot.mouseRelease(
        profiler.view.viewport(), Qt.MouseButton.LeftButton, pos=pixel_of(profiler.view, 0.2, 0.58, 1).toPoint()
    )
    assert session.study.modelling.use.point[FRICTION] == pytest.approx(0.2, abs=0.005)
    session.history.undo()
    assert profiler.fields[FRICTION].text() == "0.5" and not session.history.canUndo()


def test_settings_can_be_clicked_typed_and_stepped(page, session, qtbot, enter):
    profiler = page.profile.profiler
    click_at(profiler.view, 1.2, 0.58, chart=2)
    enter(profiler.fields[SIZE], "2,5")
    qtbot.keyClick(profiler.fields[SIZE], Qt.Key.Key_Up)
    enter(profiler.fields[FRICTION], "much")
    assert "not a number" in profiler.messages.text("typed") and profiler.fields[FRICTION].text() == "0.5"
    assert session.study.modelling.use.point == {SIZE: 2.6, FRICTION: 0.5, BINDER: "wet"}
    assert readings(qtbot, profiler)[1] == pytest.approx(time(2.6, 0.5, 1), abs=0.02)


@pytest.mark.parametrize("size", ["5", "-1e90"])
def test_leaving_the_data_shows_at_once(page, qtbot, enter, click, size):
    profiler = page.profile.profiler
    enter(profiler.fields[SIZE], size)
    qtbot.waitUntil(lambda: "d50 from 2 to 4 mm" in profiler.messages.text("outside"))
    assert any(isinstance(layer, layers.Span) for layer in profiler.view.drawing.charts[0].layers)
    profiler.grab()
    click(profiler.reset_button)
    qtbot.waitUntil(lambda: not profiler.messages.text("outside"))


def test_a_slow_model_holds_up_neither_the_window_nor_the_last_setting(page, qtbot, enter, monkeypatch):
    profiler, go_on, sizes = page.profile.profiler, threading.Event(), []
    quick = profiler_module.profile

    def slow(surrogates, point, limits):
        sizes.append(point[SIZE])
        go_on.wait(60)
        return quick(surrogates, point, limits)

    monkeypatch.setattr(profiler_module, "profile", slow)
    for size in ("2.1", "2.2", "2.3"):
        enter(profiler.fields[SIZE], size)
        qtbot.waitUntil(lambda: bool(sizes))
    go_on.set()
    assert readings(qtbot, profiler)[1] == pytest.approx(time(2.3, 0.5), abs=0.02) and sizes == [2.1, 2.3]


def test_the_map_follows_its_choices_and_a_click(page, session, open_tab, qtbot, settle):
    tab = open_tab(page.map)
    for choice, key in ((tab.axes.up, "d"), (tab.target, "t")):
        qtbot.keyClicks(choice, key)
        settle()
    contours, runs, _ = tab.view.drawing.layers
    assert session.study.modelling.use.map_target == TIME and tab.view.drawing.y.label == SIZE
    assert contours.values == pytest.approx(time(contours.y[:, None], contours.x), abs=0.03)
    click_at(tab.view, runs.x[1], runs.y[1])
    assert shown(tab.found)["Row"] == [2]
    click_at(tab.view, 0.85, 3.9)
    settle()
    assert session.study.modelling.use.point == pytest.approx({FRICTION: 0.85, SIZE: 3.9, BINDER: "dry"}, abs=0.011)
    assert "Outside the data" in tab.about.text()


def test_typed_rows_are_predicted_kept_and_saved(page, session, open_tab, click, enter_cell, answers, settle, tmp_path):
    tab = open_tab(page.predict)
    click(tab.add_button)
    enter_cell(tab.table, 1, 0, "8")
    assert shown(tab.table)["time predicted"] == pytest.approx([time(3, 0.5), time(8, 0.5)], abs=0.05)
    assert shown(tab.table)["outside data"] == ["no", "yes"]
    answers.files.append(tmp_path / "out.xlsx")
    click(tab.save_button)
    settle()
    assert read_table(tmp_path / "out.xlsx").column(SIZE).numbers.tolist() == [3, 8]
    click(tab.remove_button)
    assert [row[SIZE] for row in session.study.modelling.use.typed_rows] == [3]


@pytest.mark.parametrize("way", ["file", "paste", "drop"])
def test_a_whole_table_is_predicted_and_the_studys_own_stays(
    page, session, open_tab, qtbot, click, answers, settle, tmp_path, way
):
    tab, table = open_tab(page.predict), session.study.modelling.table
    (path := tmp_path / "rows.tsv").write_text(ROWS, encoding="utf-8")
    if way == "file":
        answers.files.append(path)
        click(tab.file_button)
    elif way == "paste":
        QGuiApplication.clipboard().setText(ROWS)
        tab.table.setFocus()
        qtbot.keyClick(tab.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    else:
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        how = (Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(tab, QDragEnterEvent(QPoint(9, 9), *how))
        QApplication.sendEvent(tab, QDropEvent(QPointF(9, 9), *how))
    settle()
    assert shown(tab.table)["note"] == ["first", "second"] and session.study.modelling.table is table
    assert shown(tab.table)["time predicted"][0] == pytest.approx(time(3, 0.5, 1), abs=0.02)
    assert "1 row (2)" in tab.messages.text("remarks")


def test_pasted_rows_that_lack_an_input_say_which(page, open_tab, click, settle):
    QGuiApplication.clipboard().setText(ROWS.replace(SIZE, "size"))
    click(open_tab(page.predict).paste_button)
    settle()
    assert "no column 'd50 [mm]'" in page.messages.text("use.predict")


def test_filling_a_vessel(page, open_tab, enter, enter_cell):
    tab = open_tab(page.vessel)
    assert page.detail.text() == "Enter the vessel's diameter."
    for name, text in (("width", "100"), ("level", "200"), ("density", "2500")):
        enter(tab.fields[name], text)
    assert page.headline.text().startswith("About 62,100 particles, or 2.20 kg, fill the vessel (90% interval")
    for place, text in enumerate(("2.7", "100")):
        enter_cell(tab.sizes, 0, place, text)
    assert page.headline.text().startswith("About 85,500 particles, or 2.20 kg")


def test_the_packing_fraction_of_a_counted_bed(page, session, open_tab, enter, enter_cell):
    tab = open_tab(page.bed)
    enter(tab.volume, "1000")
    for place, text in enumerate(("10", "1000")):
        enter_cell(tab.sizes, 0, place, text)
    assert page.headline.text() == "The packing fraction of the bed is 0.5236."
    enter(tab.volume, "1")
    assert "more than the 1.00 cm³" in page.detail.text() and not shown(tab.results)["Value"]


def test_size_classes_are_typed_straight_after_tabbing_in(page, session, open_tab, qtbot, qapp):
    sizes = open_tab(page.bed).sizes
    sizes.setFocus(Qt.FocusReason.TabFocusReason)
    for text in ("2", "30", "4", "5"):
        for key in (text[0], *text[1:], Qt.Key.Key_Tab):
            qtbot.keyClick(sizes.indexWidget(sizes.currentIndex()) or sizes, key)
        qapp.processEvents()
    assert session.study.modelling.use.bed.classes == (SizeClass(2, 30), SizeClass(4, 5))


@pytest.mark.parametrize(
    ("text", "classes", "problem"),
    [
        ("2,5\t30\r\n4\t5\r\n", [(2.5, 30), (4, 5)], ""),
        ("d [mm]\tcount\n2.5\t30\n", [(2.5, 30)], ""),
        ("d [µm]\tcount\n250\t30\n", [], "in µm"),
        ("2\t30\t7\n", [], "two columns"),
        ("2\t3,000\n", [], "decimal comma"),
    ],
)
def test_size_classes_are_pasted_and_the_studys_table_stays(page, session, open_tab, qtbot, text, classes, problem):
    tab, table = open_tab(page.bed), session.study.modelling.table
    QGuiApplication.clipboard().setText(text)
    tab.sizes.setFocus()
    qtbot.keyClick(tab.sizes, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert [(each.diameter, each.amount) for each in session.study.modelling.use.bed.classes] == classes
    assert problem in tab.messages.text("typed") and session.study.modelling.table is table


def test_a_narrow_interval_shows_enough_digits(page, session, open_tab):
    x = np.linspace(0, 1, 30)
    session.store(modelling=fitted({"x": x, "y": 2500 + x + 0.02 * np.sin(90 * x)}, ("y",)))
    source = open_tab(page.predict).table.source
    value, low, high = (float(source.shown_text(0, place)) for place in (1, 2, 3))
    assert 2500.4 < low < value < high < 2500.6


def test_an_export_is_written(page, answers, settle, tmp_path):
    answers.files.append(tmp_path / "model")
    next(action for action in page.export_menu.actions() if ".py" in action.text()).trigger()
    settle()
    assert "def predict(" in (tmp_path / "model.py").read_text(encoding="utf-8")


def test_a_model_without_formulae_is_exported_by_its_best_rival_in_one_click(page, answers, settle, click, tmp_path):
    page.export_menu.aboutToShow.emit()
    assert not page.formulae_action.isVisible()
    modelling = replace(modelling_of(write_runs(tmp_path / "runs.csv")), picked={ANGLE: "K-nearest neighbours"})
    page.session.store(modelling=(modelling := run_steps(modelling, Runner(), (compare, evaluate))))
    page.export_menu.aboutToShow.emit()
    assert page.formulae_action.isVisible() and "using Polynomial" in page.formulae_action.text()
    answers.files.append(path := tmp_path / "model.xlsx")
    page.export_menu.actions()[0].trigger()
    settle()
    assert "Predict" not in load_workbook(path) and "Polynomial is the best" in page.messages.text("use.export")
    click(page.messages.shown["use.export"].buttons[0])
    settle()
    book = load_workbook(path)
    assert "Predict" in book and ("Model", "Polynomial") in book["Summary"].values
    assert "Caution" not in dict(book["Summary"].values) and page.session.modelling is modelling


def test_models_that_are_out_of_date_are_not_shown(page):
    page.session.edit_settings("Change the seed", seed=1)
    assert not page.tabs.isVisible() and "Fitting the models" in page.headline.text()


def test_a_model_with_one_input_has_a_profile_but_no_map(page, session, open_tab, qtbot):
    x = np.linspace(0, 1, 30)
    session.store(modelling=fitted({"x": x, "y": 2 * x + 0.01 * np.sin(90 * x)}, ("y",)))
    assert readings(qtbot, page.profile.profiler) == pytest.approx([1], abs=0.05)
    assert open_tab(page.map).view.drawing is None and "needs two inputs" in page.headline.text()


def test_a_poor_model_is_called_poor_where_it_is_used(page, session, open_tab):
    assert not page.messages.text("poor")
    session.store(
        modelling=fitted(dict(zip("xy", np.random.default_rng(0).uniform(size=(2, 30)), strict=True)), ("y",))
    )
    open_tab(page.predict)
    assert "poor" in page.messages.text("poor")
    open_tab(page.bed)
    assert not page.messages.text("poor")


def test_reading_options_settle_an_ambiguous_file(page, open_tab, qtbot, click, answers, settle, tmp_path):
    tab = open_tab(page.predict)
    (path := tmp_path / "rows.tsv").write_text(f"{BINDER}\t{FRICTION}\t{SIZE}\nwet\t1\t3,000\n", encoding="utf-8")
    answers.files.append(path)
    click(tab.file_button)
    settle()
    assert page.messages.text("use.predict") and tab.options.isVisible()
    qtbot.keyClicks(tab.options.choices["decimal"], "c")
    settle()
    assert shown(tab.table)[SIZE] == [3] and not page.messages.text("use.predict")
