"""The window, used with keys alone."""

from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QTabBar

from app.shell.workspaces import WORKSPACES
from core.study.file import open_study
from tests.app.views import controls, every_view
from tests.core.study.saved import STUDY, study_for

Key = Qt.Key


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
    footer = [each for each in (workspace.back_button, workspace.next_button) if each.isEnabled()]
    assert visited[len(on_page) :][: len(footer)] == footer
    for first, second in pairwise(on_page):
        before, after = (QRect(each.mapTo(window, QPoint()), each.size()) for each in (first, second))
        assert after.left() > before.left() or after.top() > before.top(), (page, first, second)
    for first, second in pairwise(visited + visited[:1]):
        second.setFocus()
        qtbot.keyClick(second, Key.Key_Backtab)
        assert first.hasFocus()


def is_named(control):
    return (
        isinstance(control, QTabBar)
        or control.accessibleName()
        or (isinstance(control, QAbstractButton) and control.text())
    )


@pytest.mark.parametrize("name", WORKSPACES)
def test_tab_visits_every_control_of_every_page_in_reading_order_and_each_has_a_name(
    qtbot, window, session, settle, name
):
    session.load(study_for(name))
    workspace, nameless = window.show_workspace(name), []
    for view in every_view(workspace, settle):
        check_tab_order(qtbot, window, workspace)
        nameless += [
            f"{view}: {type(each).__name__} in {type(each.parent()).__name__} {each.toolTip()}"
            for each in controls(window)
            if not is_named(each)
        ]
    assert not nameless, "\n".join(nameless)


def test_the_step_bar_marks_the_page_in_view_whatever_the_arrow_keys_do(qtbot, window, session):
    session.load(open_study(STUDY))
    workspace = window.show_workspace("surrogate")
    workspace.go_to(0)
    workspace.step_buttons[0].setFocus()
    for key, index in ((Key.Key_Right, 0), (Key.Key_Space, 1)):
        qtbot.keyClick(QApplication.focusWidget(), key)
        assert workspace.index == index
        assert [place for place, step in enumerate(workspace.step_buttons) if step.isChecked()] == [index]


def test_the_focus_stays_in_the_workspace_when_its_control_goes(qtbot, window):
    workspace = window.show_workspace("surrogate")
    messages = workspace.current_page.messages
    messages.set("stopped", "It was stopped.", "warning", ("Run it again", messages.clear))
    for key in (Key.Key_Tab, Key.Key_Space):
        qtbot.keyClick(QApplication.focusWidget(), key)
    assert not messages.shown and workspace.hasFocus()
