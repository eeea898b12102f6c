from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from app.report import use
from app.report.blocks import Facts
from core.granular.packing import SizeClass
from core.study.file import open_study, save_study
from core.study.study import Study
from tests.app.report.chapters import printed, said
from tests.core.prediction.beds import BINDER, FRICTION, SIZE, beds


@pytest.fixture
def tab(window, session, settle):
    session.load(
        Study.of(modelling=replace(beds(), use=replace(beds().use, point={SIZE: 3.0, FRICTION: 0.5, BINDER: "dry"})))
    )
    workspace = window.show_workspace("surrogate")
    workspace.go_to(len(workspace.steps) - 1)
    page = workspace.current_page
    page.tabs.setCurrentWidget(page.vessel)
    settle()
    return page.vessel


@pytest.fixture
def enter(tab, qtbot):
    def enter(**texts):
        for name, text in texts.items():
            field = tab.fields[name]
            assert field.isVisible()
            field.selectAll()
            qtbot.keyClicks(field, text)
            qtbot.keyClick(field, Qt.Key.Key_Return)

    return enter


def test_a_half_full_drum_reaches_the_window_the_file_and_the_report(tab, enter, qtbot, session, tmp_path):
    qtbot.keyClick(tab.shape, Qt.Key.Key_Down)
    enter(width="60", length="30", per_cent="50")
    # At 0.575 a wall costs 0.549 mm: a segment 28.9 mm deep of a drum 58.9 by 28.9 mm holds 1,563 spheres.
    assert tab.page.headline.text().startswith("About 1,560 particles") and not tab.fields["level"].isVisible()
    assert "30.0 mm deep" in tab.messages.text("notes") and "9.4% lower" in tab.messages.text("notes")
    save_study(session.study, tmp_path / "drum.grainfit")
    study, drum = open_study(tmp_path / "drum.grainfit"), "horizontal drum 60 mm across and 30 mm long, 50% full"
    first_page = said(use.chapter(study))
    assert drum in first_page and "About 1,560 particles" in first_page
    assert any(drum in str(block) for block in printed(use.chapter(study)) if isinstance(block, Facts))


def test_a_tube_holds_a_single_file_or_nothing(tab, enter):
    enter(width="5", level="39.8")
    assert tab.page.headline.text().startswith("About 17 particles") and "single file" in tab.messages.text("notes")
    enter(width="2.5")
    assert "3 mm does not fit" in tab.page.detail.text() and not tab.messages.text("notes")


def test_runs_measured_in_the_same_beaker_need_no_correction(tab, enter, qtbot):
    enter(width="40", level="39.8")
    assert not tab.fields["runs_width"].isVisible()
    qtbot.keyClick(tab.measured, Qt.Key.Key_Down)
    enter(runs_width="40", runs_level="39.8")
    # 0.575 of 50.01 cm³, in spheres of 14.14 mm³.
    assert tab.page.headline.text().startswith("About 2,030 particles") and "the same" in tab.messages.text("notes")


def test_a_wide_spread_of_sizes_is_warned_of(tab, enter):
    enter(width="40", level="39.8")
    assert not tab.messages.text("warnings")
    tab.change(classes=(SizeClass(1, 30), SizeClass(4, 70)))
    assert "spread of sizes" in tab.messages.text("warnings")
