import argparse

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from app.cli.dump_options import add_dump_arguments, groups_from
from app.force_chains.wording import overview
from tests.core.contacts.reading.test_scans import PEGS, write_pegs, write_scan
from tests.core.contacts.samples import DUMPS, biaxial, write_csv


def test_both_tables_get_their_frame_column(window, session, qtbot, click, settle, tmp_path):
    page = window.show_workspace("force-chains").load_page
    page.open_paths([write_pegs(tmp_path, [100, 101])])
    settle()
    for kind, meanings in PEGS.items():
        page._change(lambda survey, kind=kind, meanings=meanings: survey.with_meanings(kind, ["-", *meanings[1:]]))
        settle()
    for kind in PEGS:
        assert not page.read_button.isEnabled()
        table = page.confirmation.cards[kind].table
        cell = table.visualRect(table.model().index(0, 1))
        qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
        choices = table.findChild(QComboBox).view()
        qtbot.keyClick(choices, Qt.Key.Key_Down)
        qtbot.keyClick(choices, Qt.Key.Key_Return)
        settle()
        assert page.pending[0].parts[kind].reading.has("frame")
    click(page.read_button)
    settle()
    assert session.study.contacts.runs[0].measures.mean_normal_force.tolist() == [100.5, 101.5]


def test_mercury_takes_a_period(window, session, qtbot, click, settle):
    page = window.show_workspace("force-chains").load_page
    page.open_paths([DUMPS / "mercury"])
    settle()
    assert page.confirmation.period.isVisible()
    qtbot.keyClicks(page.confirmation.period, "0, 0")
    qtbot.keyClick(page.confirmation.period, Qt.Key.Key_Return)
    settle()
    click(page.read_button)
    settle()
    assert session.study.contacts.runs[0].measures.contacts.tolist() == [242]


def test_a_wider_gap_keeps_the_scaled_radii(window, qtbot, settle, tmp_path):
    page = window.show_workspace("force-chains").load_page
    write_scan(tmp_path, 0.95, 0.005)
    page.open_paths([tmp_path])
    settle()
    before = page.pending[0].fitted
    qtbot.keyClick(page.confirmation.gap, Qt.Key.Key_Up)
    settle()
    after = page.pending[0].fitted
    assert after.gap > before.gap and after.radius_scale == before.radius_scale > 1
    assert "larger than written" in page.messages.text("limits")
    page.confirm()
    settle()
    assert overview(page.contacts).endswith("counting near misses.")


@pytest.fixture
def photograph(window, settle, tmp_path):
    workspace = window.show_workspace("force-chains")
    workspace.open_paths(
        [write_csv(tmp_path / "discs.csv", "x,y,radius", 1e4 * biaxial().centres, 1e4 * biaxial().radii)]
    )
    settle()
    return workspace.load_page


@pytest.mark.parametrize("flips", [False, True])
def test_a_typed_pixel_size_counts_without_enter(photograph, session, qtbot, click, settle, flips):
    form = photograph.confirmation
    qtbot.keyClicks(form.pixel_size, "0.1 mm")
    if flips:
        qtbot.keyClick(form.pixel_size, Qt.Key.Key_Tab)
        qtbot.keyClick(form.flip, Qt.Key.Key_Space)
    click(photograph.read_button)
    settle()
    (run,) = session.study.contacts.runs
    assert run.in_si_units
    assert run.frames[0].particles.centres == pytest.approx(biaxial().centres * (1, -1 if flips else 1), rel=1e-4)


def test_a_pixel_size_that_is_not_understood_stops_the_reading(photograph, session, qtbot, click, settle):
    qtbot.keyClicks(photograph.confirmation.pixel_size, "0.1")
    qtbot.keyClick(photograph.confirmation.pixel_size, Qt.Key.Key_Return)
    click(photograph.read_button)
    settle()
    assert not session.study.contacts.runs and "with its unit" in photograph.messages.text("typed")


def test_column_options_are_for_the_runs_that_need_them(tmp_path):
    add_dump_arguments(parser := argparse.ArgumentParser())
    options = ["--particle-columns", "frame,id,x,y,radius,skip", "--contact-columns", "frame,id1,id2,ft,fn"]
    (scan,), (dump,) = groups_from(parser.parse_args(options), [write_pegs(tmp_path, [7])], [DUMPS / "label"])
    assert [one.parts["contacts"].reading.basis for one in (scan, dump)] == ["your choice", "in.lmp"]
