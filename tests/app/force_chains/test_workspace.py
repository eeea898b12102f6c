import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox

from app.force_chains.workspace import COMPARE, CURVES, LOAD, ROSES
from app.plots.layers import Rose, Segments
from app.report.force_chains import chapter
from core.contacts.frames import ContactList, Frame
from core.contacts.measures import measure
from core.contacts.run import Run
from core.study.contacts import ComparedFrame
from core.study.file import open_study, save_study
from tests.app.plots.mouse import pixel_of
from tests.app.report.chapters import printed
from tests.core.contacts.samples import EXAMPLE, FRAME, biaxial, only_run, write_csv, write_run


@pytest.fixture(scope="module")
def runs():
    return tuple(only_run(EXAMPLE / name) for name in ("run1", "run2"))


@pytest.fixture
def workspace(window):
    return window.show_workspace("force-chains")


@pytest.fixture
def page_with(workspace, session, qapp):
    def show(step, runs):
        session.store(contacts=replace(session.study.contacts, runs=tuple(runs)))
        workspace.go_to(step)
        qapp.processEvents()
        return workspace.current_page

    return show


def layers(chart, kind):
    return [layer for layer in chart.layers if isinstance(layer, kind)]


def test_a_folder_is_confirmed_read_and_reopened_without_its_files(
    workspace, session, answers, click, settle, tmp_path
):
    name = "&amp;試験" if sys.platform == "win32" else "<b>試験"
    answers.files.append(shutil.copytree(EXAMPLE / "run1", tmp_path / name, copy_function=shutil.copy))
    click(workspace.load_page.folder_button)
    settle()
    assert workspace.load_page.headline.text() == f"Is this how to read {name}?"
    assert not session.study.contacts.runs
    click(workspace.next_button)
    settle()
    assert workspace.index == ROSES
    shutil.rmtree(tmp_path / name)
    save_study(session.study, tmp_path / "a.grainfit")
    (run,) = open_study(tmp_path / "a.grainfit").contacts.runs
    np.testing.assert_allclose(run.frames[FRAME].contacts.forces, biaxial().forces, atol=0.01)
    session.history.undo()
    assert workspace.current_page.headline.text() == "There is no run yet."


def test_the_example_opens_at_its_roses(workspace, session, click, settle):
    click(workspace.load_page.example_button)
    settle()
    assert [run.name for run in session.study.contacts.runs] == ["run1", "run2", "run3", "scan"]
    assert workspace.current_page.headline.text().startswith(
        "At 15% strain, the summed normal force is greatest at 85°"
    )


def test_a_doubt_is_shown_and_a_meaning_can_be_changed(workspace, session, qtbot, click, settle, tmp_path):
    sample, page = biaxial(), workspace.load_page
    workspace.open_paths([write_run(tmp_path, sample.ids, np.random.default_rng(0).permutation(sample.normal))])
    settle()
    assert "may be the normal force" in page.messages.text("doubts")
    table = page.confirmation.cards["contacts"].table
    qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(2, 1)).center()
    )
    choices = table.findChild(QComboBox).view()
    qtbot.keyClick(choices, Qt.Key.Key_Down)
    qtbot.keyClick(choices, Qt.Key.Key_Return)
    settle()
    assert not page.messages.text("doubts")
    click(page.read_button)
    settle()
    assert session.study.contacts.runs[0].measures.mean_normal_force[0] == pytest.approx(-sample.normal.mean())
    assert workspace.index == LOAD
    click(page.remove_button)
    assert not session.study.contacts.runs


def test_what_is_missing_blocks_reading_until_it_is_added(workspace, settle, tmp_path):
    workspace.open_paths([write_run(tmp_path, biaxial().ids, biaxial().normal, particles=False)])
    settle()
    assert "Add the particle dump" in workspace.load_page.messages.text("problem")
    assert not workspace.next_button.isEnabled()
    workspace.open_paths([write_run(tmp_path / "later", biaxial().ids) / "particles.dump"])
    settle()
    assert workspace.next_button.isEnabled()
    assert [list(survey.parts) for survey in workspace.load_page.pending] == [["contacts", "particles"]]


def test_a_scan_takes_a_gap(workspace, session, qtbot, click, settle, tmp_path):
    workspace.open_paths([write_csv(tmp_path / "ct.csv", "x,y,diameter", [[0, 0, 1], [1.01, 0, 1], [0, 3, 1]])])
    settle()
    gap = workspace.load_page.confirmation.gap
    gap.selectAll()
    qtbot.keyClicks(gap, "2\r")
    settle()
    click(workspace.next_button)
    settle()
    assert session.study.contacts.runs[0].measures.contacts.tolist() == [1]


def test_the_slider_and_play_move_both_charts_on_one_scale(page_with, runs, qtbot, click):
    page = page_with(ROSES, runs)
    limits = page.rose.drawing.y.limits
    for _ in range(5):
        qtbot.keyClick(page.player.slider, Qt.Key.Key_PageDown)
    assert page.player.label.text() == "7.5% strain, frame 21 of 41"
    np.testing.assert_allclose(layers(page.network.drawing, Segments)[0].weights, biaxial().normal, rtol=1e-6)
    assert layers(page.rose.drawing, Rose)[0].values.sum() == pytest.approx(biaxial().normal.sum())
    assert page.rose.drawing.y.limits == limits
    click(page.player.play_button)
    qtbot.waitUntil(lambda: page.player.index > FRAME)
    click(page.player.play_button)
    assert page.player.play_button.text() == "Play"


def test_the_rose_follows_its_controls(page_with, runs, qtbot, session):
    page = page_with(ROSES, runs)
    qtbot.keyClick(page.controls.quantity, Qt.Key.Key_Home)
    qtbot.keyClick(page.controls.network, Qt.Key.Key_End)
    qtbot.keyClick(page.controls.bins, Qt.Key.Key_Up)
    strong, weak = layers(page.rose.drawing, Rose)
    forces = runs[0].frames[-1].contacts.normal_forces
    assert (len(strong.values), strong.values.sum()) == (19, (forces > forces.mean()).sum())
    assert [len(lines.weights) for lines in layers(page.network.drawing, Segments)] == [
        weak.values.sum(),
        strong.values.sum(),
    ]
    session.history.undo()
    assert page.controls.bins.value() == 18


def test_runs_are_compared_at_one_strain(page_with, runs, qtbot, click, session):
    page = page_with(COMPARE, runs)
    qtbot.keyClick(page.pickers[0].player.slider, Qt.Key.Key_PageDown)
    assert [chart.title for chart in page.chart.drawing.charts[::2]] == ["13.5% strain, run1", "13.5% strain, run2"]
    assert len({chart.y.limits for chart in page.chart.drawing.charts[1::2]}) == 1
    click(page.together)
    qtbot.keyClick(page.pickers[1].player.slider, Qt.Key.Key_Home)
    click(page.add_button)
    click(page.pickers[2].remove_button)
    assert [(run.name, index) for run, index in session.study.contacts.compared] == [("run1", 36), ("run2", 0)]
    assert page.window().show_workspace("force-chains").is_done(COMPARE)


def test_the_region_is_dragged_and_reset(page_with, runs, qtbot, click, settle, session):
    page = page_with(CURVES, runs)
    page.tabs.setCurrentWidget(page.region)
    chart, cell = page.region.chart, runs[0].frames[-1].cell
    chart.repaint()
    corner, middle = (pixel_of(chart, *point).toPoint() for point in (cell.origin, (0, 0)))
    qtbot.mousePress(chart.viewport(), Qt.MouseButton.LeftButton, pos=corner)
    for place in (corner + QPoint(12, -12), middle):
        qtbot.mouseMove(chart.viewport(), place)
    qtbot.mouseRelease(chart.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    settle()
    contacts = session.study.contacts
    assert contacts.region(runs[0]).low == pytest.approx((0.5, 0.5), abs=0.02)
    assert 0 < abs(contacts.measures(runs[0]).mean_stress[-1] / runs[0].measures.mean_stress[-1] - 1) < 0.2
    click(page.region.reset_button)
    assert session.study.contacts.measures(runs[0]) is runs[0].measures


def test_the_table_is_saved(page_with, runs, answers, click, settle, tmp_path):
    page = page_with(CURVES, runs)
    page.tabs.setCurrentIndex(3)
    answers.files.append(tmp_path / "rows.csv")
    click(page.save_button)
    settle()
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 1 + 2 * 41


@pytest.mark.parametrize("normals", [np.empty((0, 2)), np.eye(3)])
@pytest.mark.filterwarnings("error")
def test_every_page_and_the_report_take_a_bare_run(page_with, runs, session, normals):
    frames = (Frame(0, ContactList(normals)),)
    bare = Run("bare", frames, "key", "xyz"[: normals.shape[1]], measure(frames))
    for company in ([bare], [bare, runs[0]]):
        for step in (LOAD, ROSES, COMPARE, CURVES):
            page = page_with(step, company)
            assert "nan" not in page.headline.text()
            page.grab()
        for tab in range(page.tabs.count()):
            page.tabs.setCurrentIndex(tab)
            page.grab()
        assert (told := chapter(session.study)).findings[0].chart() and printed(told)


def test_strains_are_added_to_a_run_that_was_read_without(page_with, runs, answers, click, settle, session):
    page = page_with(LOAD, [runs[0].with_strains(np.full(41, np.nan))])
    answers.files.append(EXAMPLE / "run1" / "macro.csv")
    click(page.strains_button)
    settle()
    assert session.study.contacts.runs[0].frames[FRAME].strain == pytest.approx(0.075)
    session.history.undo()
    assert not session.study.contacts.runs[0].has_strain


def test_a_run_with_only_x_and_y_of_its_forces(page_with, runs):
    frames = (Frame(0, ContactList(np.eye(3), xy_forces=np.array([[3.0, 4], [0, 2], [1, 1]]))),)
    partial = Run("partial", frames, "key", "xyz", measure(frames))
    page = page_with(ROSES, [partial])
    assert page.rose.drawing.y.label == "Summed force in x and y"
    assert layers(page.rose.drawing, Rose)[0].values.sum() == 7
    page = page_with(COMPARE, [partial, runs[0]])
    page.edit("Compare", panels=(ComparedFrame("key", 0), ComparedFrame(runs[0].key, 0)))
    assert {chart.y.label for chart in page.chart.drawing.charts[1::2]} == {"Contacts"}


def test_a_table_of_strains_leaves_the_other_runs_their_own(workspace, answers, click, settle):
    workspace.open_paths([EXAMPLE / "run1", EXAMPLE / "run2"])
    settle()
    answers.files.append(EXAMPLE / "run3" / "macro.csv")
    click(workspace.load_page.confirmation.history_button)
    settle()
    assert [survey.history.parent.name for survey in workspace.load_page.pending] == ["run3", "run2"]


def test_a_run_without_strains_leaves_the_others_that_axis(page_with, runs):
    page = page_with(CURVES, [runs[0], runs[1].with_strains(np.full(41, np.nan))])
    drawn = {(chart.x.label, line.name, line.colour) for chart in page.curves.drawing.charts for line in chart.layers}
    assert drawn == {("Strain [%]", "run1", 0), ("Step", "run2", 1)}
