"""Every page on a 1366 x 768 laptop at 150%."""

import threading

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QTabBar, QToolButton, QWidget

from app.shell.workspaces import WORKSPACES
from app.widgets.text import ElidedLabel
from app.widgets.theme import THEME
from core.study.file import open_study
from tests.app.views import every_view
from tests.core.study.saved import STUDY

SMALL = (911, 480)


def is_clipped(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height()
    if isinstance(widget, QLabel | QAbstractButton) and not isinstance(widget, ElidedLabel | QToolButton):
        return widget.sizeHint().boundedTo(widget.size()) != widget.sizeHint()
    return False


def faults(window):
    # A new size passes up one layout in each turn of the event loop.
    for _ in range(4):
        QApplication.processEvents()
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        if isinstance(widget, QScrollArea) and (excess := widget.horizontalScrollBar().maximum()):
            yield f"scrolls sideways by {excess}"
        elif isinstance(widget, QTabBar) and widget.sizeHint().width() > widget.width():
            yield f"the tabs from '{widget.tabText(0)}' on do not fit"
        elif isinstance(widget, QLabel | QAbstractButton) and widget.text():
            right = QRect(widget.mapTo(window, QPoint()), widget.size()).right()
            if is_clipped(widget) or right > window.width():
                yield f"'{widget.text()}' is clipped"


@pytest.fixture
def small(window, qapp):
    window.resize(*SMALL)
    qapp.processEvents()
    assert window.size().toTuple() == SMALL
    return window


@pytest.mark.parametrize("name", WORKSPACES)
def test_no_page_scrolls_sideways_or_clips_its_text(small, session, settle, name):
    session.load(open_study(STUDY))
    views = every_view(small.show_workspace(name), settle)
    found = [f"{view}: {fault}" for view in views for fault in faults(small)]
    assert not found, "\n".join(found)


def test_seven_steps_and_a_running_job_share_the_footer(small):
    page, finish = small.show_workspace("screening").current_page, threading.Event()
    page.run("job", lambda _: finish.wait(), bool, "A long message about the progress of the job " * 3)
    page.strips["job"].time_left.setText("about 55 min left")
    found = list(faults(small))
    finish.set()
    assert page.strips["job"].isVisible() and not found


def test_the_start_page_shows_everything_at_once(small):
    assert not list(faults(small))
    assert small.start_page.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_a_page_gains_room_in_a_small_window_and_the_steps_return_in_a_large_one(small, qapp):
    workspace = small.show_workspace("surrogate")
    qapp.processEvents()
    step, page = workspace.step_buttons[0], workspace.current_page
    assert page.width() >= 865 and page.height() >= 415
    assert step.isVisible() and step.mapTo(small, QPoint()).y() > 400
    small.resize(1366, 700)
    qapp.processEvents()
    assert not THEME.compact and step.isVisible() and step.mapTo(small, QPoint()).y() < 60
