"""The window, used with keys alone."""

from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from app.shell.workspaces import WORKSPACES
from core.study.file import open_study
from tests.core.study.first_format import STUDY

Key = Qt.Key


def controls(area):
    return {
        each
        for each in area.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and not each.focusProxy()
        if each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    }


def lap(qtbot, key):
    """Where a key leads, until it comes round again."""
    visited = []
    while True:
        qtbot.keyClick(QApplication.focusWidget(), key)
        if QApplication.focusWidget() in visited:
            return visited
        visited.append(QApplication.focusWidget())


def check_tab_order(qtbot, window, workspace):
    workspace.setFocus()
    visited, page = lap(qtbot, Key.Key_Tab), workspace.current_page
    assert set(visited) == controls(window)
    on_page = [each for each in visited if page.isAncestorOf(each)]
    assert visited[: len(on_page)] == on_page
    assert visited[len(on_page)] in (workspace.back_button, workspace.next_button)
    for first, second in pairwise(on_page):
        before, after = (QRect(each.mapTo(window, QPoint()), each.size()) for each in (first, second))
        assert after.left() > before.left() or after.top() > before.top(), (page, first, second)
    for first, second in pairwise(on_page):
        second.setFocus()
        qtbot.keyClick(second, Key.Key_Backtab)
        assert first.hasFocus()


@pytest.mark.parametrize("name", WORKSPACES)
def test_tab_visits_every_control_of_every_page_in_reading_order(qtbot, window, session, settle, name):
    session.load(open_study(STUDY))
    workspace = window.show_workspace(name)
    for index in range(len(workspace.steps)):
        workspace.go_to(index)
        settle()
        check_tab_order(qtbot, window, workspace)
        for bar in [each for each in controls(workspace) if isinstance(each, QTabBar)]:
            for _ in range(bar.count() - 1):
                qtbot.keyClick(bar, Key.Key_Right)
                session.jobs.drop_all()
                settle()
                check_tab_order(qtbot, window, workspace)


def test_the_step_bar_marks_the_page_in_view_whatever_the_arrow_keys_do(qtbot, window, session):
    session.load(open_study(STUDY))
    workspace = window.show_workspace("surrogate")
    workspace.go_to(0)
    workspace.step_buttons[0].setFocus()
    for key, index in ((Key.Key_Right, 0), (Key.Key_Space, 1)):
        qtbot.keyClick(QApplication.focusWidget(), key)
        assert workspace.index == index
        assert [place for place, step in enumerate(workspace.step_buttons) if step.isChecked()] == [index]
