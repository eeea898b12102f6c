import argparse

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from app.cli.dump_options import add_dump_arguments, groups_from
from tests.core.contacts.reading.test_scans import PEGS, write_pegs, write_scan
from tests.core.contacts.samples import DUMPS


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


def test_column_options_are_for_the_runs_that_need_them(tmp_path):
    add_dump_arguments(parser := argparse.ArgumentParser())
    options = ["--particle-columns", "frame,id,x,y,radius,skip", "--contact-columns", "frame,id1,id2,ft,fn"]
    (scan,), (dump,) = groups_from(parser.parse_args(options), [write_pegs(tmp_path, [7])], [DUMPS / "label"])
    assert [one.parts["contacts"].reading.basis for one in (scan, dump)] == ["your choice", "in.lmp"]
