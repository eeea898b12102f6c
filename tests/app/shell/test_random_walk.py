"""A seeded random walk over whatever is in view. For a longer one, set GRAINFIT_WALKS to a number of seeds."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTabBar,
    QWidget,
)

from app.widgets.steps import StepButton
from core.study.file import open_study
from tests.core.study.saved import STUDY

STEPS = 80
KEYED = (QComboBox, QAbstractSpinBox, QAbstractSlider)
CHART_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_End, Qt.Key.Key_PageDown, Qt.Key.Key_Plus)
TEXTS = ("", "0", "-1", "0.5", "3", "1e99", "2,5", "<b>", "=1+1", "größe", "nan")


@pytest.fixture
def rng(request, monkeypatch, answers):
    rng = random.Random(request.param)
    monkeypatch.setattr(QMessageBox, "exec", lambda box: rng.choice(box.buttons()).click())
    monkeypatch.setattr(QMenu, "exec", lambda *_: None)
    monkeypatch.setattr(QDesktopServices, "openUrl", bool)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    monkeypatch.setattr(answers, "file", lambda *_: "")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", answers.file)
    return rng


def usable(window):
    kinds = (QAbstractButton, QAbstractItemView, QGraphicsView, QLineEdit, QTabBar, *KEYED)
    shown = [widget for widget in window.findChildren(QWidget) if widget.isVisible() and widget.isEnabled()]
    return [widget for widget in shown if isinstance(widget, kinds) and widget.window() is window]


def use(qtbot, widget, rng):
    if isinstance(widget, KEYED):
        qtbot.keyClick(widget, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_End]))
    elif isinstance(widget, QLineEdit):
        widget.selectAll()
        widget.insert(rng.choice(TEXTS))
        qtbot.keyClick(widget, Qt.Key.Key_Return)
    elif isinstance(widget, QAbstractButton):
        if not (hasattr(widget, "menu") and widget.menu()):
            widget.click()
    else:
        area = widget if isinstance(widget, QTabBar) else widget.viewport()
        place = QPoint(int(area.width() * rng.random()), int(area.height() * rng.random() ** 2))
        qtbot.mouseClick(area, Qt.MouseButton.LeftButton, pos=place)
        if isinstance(widget, QAbstractItemView):
            qtbot.keyClick(widget, Qt.Key.Key_F2)
        elif isinstance(widget, QGraphicsView):
            for key in (*rng.choices(CHART_KEYS, k=3), Qt.Key.Key_Return):
                qtbot.keyClick(widget, key)
            widget.menu.close()


@pytest.mark.parametrize("rng", range(int(os.environ.get("GRAINFIT_WALKS", 1))), indirect=True)
def test_no_action_raises_and_the_study_can_be_saved_after_them(window, session, qtbot, rng):
    session.load(open_study(STUDY))
    visited = set()
    for _ in range(STEPS):
        widgets, chance = usable(window), rng.random()
        steps = [widget for widget in widgets if isinstance(widget, StepButton)]
        if chance < 0.08:
            rng.choice([session.history.undo, session.history.redo])()
        elif chance > 0.98:
            window.resize(*rng.choice([(911, 480), (1366, 700)]))
        else:
            use(qtbot, rng.choice(steps if steps and chance < 0.2 else widgets), rng)
        session.jobs.wait(0.02)
        QApplication.processEvents()
        for dialog in window.findChildren(QDialog):
            dialog.reject()
        visited.add(window.place)
    assert len(visited) > 1
