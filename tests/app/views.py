"""Going through everything that a workspace can show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget


def controls(area):
    return {
        each
        for each in area.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and not each.focusProxy()
        if each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    }


def every_view(workspace, settle):
    """Shows each step, and each of its tabs, and yields a name for it."""
    for index, step in enumerate(workspace.steps):
        workspace.go_to(index)
        settle()
        yield step.title
        for bar in [each for each in controls(workspace) if isinstance(each, QTabBar)]:
            for tab in range(bar.count()):
                if tab != bar.currentIndex() and bar.isTabVisible(tab) and bar.isTabEnabled(tab):
                    bar.setCurrentIndex(tab)
                    workspace.session.jobs.drop_all()
                    settle()
                    yield f"{step.title}, {bar.tabText(tab)}"
