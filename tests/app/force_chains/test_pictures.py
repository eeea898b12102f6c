from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QImageReader

from app.cli.dispatch import dispatch
from app.force_chains import pictures
from app.force_chains.figures import Figures
from app.force_chains.workspace import APPLY, ROSES
from app.plots.dialog.figure_dialog import FigureDialog
from app.plots.layers import Segments, Spheres, SphericalRose
from app.report import forces
from app.report.blocks import Figure
from app.report.force_chains import chapter
from core.contacts.roses import RoseSettings
from core.contacts.viewpoint import Viewpoint
from core.study.file import open_study, save_study
from tests.app.report.chapters import printed
from tests.core.contacts.samples import DUMPS, only_run

SPHERES = DUMPS / "walled3d"


@pytest.fixture(scope="module")
def run():
    """With an empty frame first, as many runs have."""
    run = only_run(SPHERES)
    frame = run.frames[-1]
    return replace(run, frames=(replace(frame, step=0, contacts=frame.contacts.select([])), frame))


@pytest.fixture
def viewer(window, session, qapp, run):
    session.store(contacts=replace(session.study.contacts, runs=(run,)))
    workspace = window.show_workspace("force-chains")
    workspace.go_to(ROSES)
    qapp.processEvents()
    return workspace.current_page.viewer


def test_a_view_is_turned_sliced_thinned_saved_and_reported(viewer, session, qtbot, tmp_path):
    port, strong = viewer.network.viewport(), len(viewer.network.drawing.layers[1].weights)
    qtbot.mousePress(port, Qt.MouseButton.LeftButton, pos=port.rect().center())
    for move in (20, 40):
        qtbot.mouseMove(port, port.rect().center() + QPoint(move, 0))
    qtbot.mouseRelease(port, Qt.MouseButton.LeftButton, pos=port.rect().center() + QPoint(40, 0))
    qtbot.keyClick(viewer.rose, Qt.Key.Key_Down)
    qtbot.keyClick(viewer.space.above, Qt.Key.Key_Right)
    assert 0 < len(viewer.network.drawing.layers[1].weights) < strong
    qtbot.keyClick(viewer.space.axis, Qt.Key.Key_End)
    qtbot.keyClick(viewer.space.place, Qt.Key.Key_Home)
    qtbot.keyClick(viewer.space.marks, Qt.Key.Key_Down)
    save_study(session.study, tmp_path / "a.grainfit")
    study = open_study(tmp_path / "a.grainfit")
    assert study.contacts.viewpoint == Viewpoint(280, 30, "z", (0, 0.15), 1.1, True)
    chains, rose = chapter(study).findings[0].chart().drawing.charts
    assert isinstance(chains.layers[1], Spheres) and isinstance(rose.layers[0], SphericalRose)
    assert chains.camera == rose.camera == viewer.rose.drawing.camera
    assert chains.title.endswith("forces over 1.1 × mean, z from 0% to 15%")
    session.history.undo()
    assert not viewer.view.spheres


def test_a_plane_flattens_the_view_and_shows_it_whole(viewer, window, qtbot):
    viewer.network.zoom(0.1)
    qtbot.keyClick(window.show_workspace("force-chains").current_page.controls.plane, Qt.Key.Key_Down)
    assert isinstance(viewer.network.drawing.layers[1], Segments) and not viewer.space.isVisible()
    assert not viewer.network.panels()[0].area.zoomed


def test_everything_is_saved_from_the_window(viewer, answers, settle, qtbot, tmp_path, run):
    (tmp_path / "walled3d frames").mkdir()
    save = viewer.save_button
    targets = {save.movie: "a.gif", save.particles: "p.csv", save.contacts: "c.csv"}
    for action, name in (targets | {save.frames: "", save.vtk: ""}).items():
        answers.files.append(tmp_path / name)
        action.trigger()
        settle()
    save.figure.trigger()
    dialog = viewer.window().findChild(FigureDialog)
    answers.files.append(tmp_path / "a.pdf")
    dialog.save_button.click()
    qtbot.waitUntil(lambda: not dialog.saving.busy)
    dialog.close()
    assert "Normal force" in PdfReader(tmp_path / "a.pdf").pages[0].extract_text().replace("\t", " ")
    movie = QImageReader(str(tmp_path / "a.gif"))
    frames = [QImage(str(path)) for path in sorted((tmp_path / "walled3d frames 2").iterdir())]
    assert movie.imageCount() == 2 and [one.size() for one in frames] == [movie.size()] * 2 and frames[0] != frames[1]
    lines = [len((tmp_path / name).read_text().splitlines()) - 1 for name in ("p.csv", "c.csv")]
    assert lines == [2 * len(run.fullest.particles), len(run.fullest.contacts)]
    assert (tmp_path / "walled3d vtk" / "contacts.pvd").read_text().count("<DataSet") == 2


@pytest.mark.parametrize(("unit", "label"), [("N", "Estimated force [N]"), ("over mean", "Estimated force over mean")])
def test_a_figure_says_that_its_forces_are_estimated(qapp, run, unit, label):
    shown = run.with_estimate([np.arange(len(frame.contacts)) for frame in run.frames], unit)
    for view in (None, Viewpoint()):
        svg = pictures.draw_figure(Figures(shown, RoseSettings()), 1, view, ".svg").decode()
        assert label in svg and " mm<" in svg and "Step " in svg


def test_the_command_replaces_its_own_files_and_no_others(qapp, tmp_path, capsys):
    def rose(*options):
        return dispatch(["rose", str(SPHERES), *map(str, options)])

    options = ("--figure", tmp_path / "a.svg", "--vtk", tmp_path / "vtk", "--slice", "y:0.2:0.6", "--above", 2)
    assert rose(*options) == rose(*options) == 0
    assert "forces over 2 × mean, y from 20% to 60%" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    (tmp_path / "vtk" / "contacts.pvd").write_text("mine")
    assert rose(*options) and (tmp_path / "vtk" / "contacts.pvd").read_text() == "mine"
    for bad in (("--view", "10"), ("--slice", "w:0:1"), ("--above", "-1"), ("--movie", tmp_path / "a.mp4")):
        capsys.readouterr()
        assert rose(*bad) and bad[0] in capsys.readouterr().err


def test_a_scans_estimate_is_viewed_and_reported_in_space(window, session, qtbot, settle):
    scan = only_run(SPHERES / "particles.dump.gz")
    session.store(contacts=replace(session.study.contacts, runs=(scan,)))
    workspace = window.show_workspace("force-chains")
    workspace.go_to(APPLY)
    workspace.current_page.apply()
    settle()
    workspace.go_to(ROSES)
    qtbot.keyClick(workspace.current_page.run_choice, Qt.Key.Key_End)
    assert workspace.current_page.network.drawing.scale.label == "Estimated force over mean"
    captions = [block.caption for block in printed(forces.chapter(session.study)) if isinstance(block, Figure)]
    assert any("(estimated), and their rose" in caption for caption in captions)
