import pytest
from PySide6.QtCore import Qt

from app.widgets.controls import Choice
from app.widgets.page import Page
from app.widgets.workspace import Step, Workspace
from core.study.study import ReportOptions


class TitleWorkspace(Workspace):
    def __init__(self, session):
        super().__init__(session, [Step("Write", Page), Step("Read", Page)])

    def blocker(self, index):
        return "Write a title first." if index and not self.session.study.report.title else ""

    def is_done(self, index):
        return bool(self.session.study.report.title)


@pytest.fixture
def workspace(show, session):
    return show(TitleWorkspace(session))


def test_a_blocked_step_says_why_and_the_last_leads_to_the_report(workspace, session, click, qtbot):
    assert (workspace.next_button.isEnabled(), workspace.hint.text()) == (False, "Write a title first.")
    session.store(report=ReportOptions("Title"))
    click(workspace.next_button)
    with qtbot.waitSignal(session.report_requested):
        click(workspace.next_button)
    click(workspace.step_buttons[0])
    assert workspace.index == 0


def test_the_next_page_is_built_while_the_button_is_down_and_shown_on_its_release(workspace, session, qtbot):
    session.store(report=ReportOptions("Title"))
    qtbot.mousePress(workspace.next_button, Qt.MouseButton.LeftButton)
    assert [page.isVisible() for page in workspace.findChildren(Page)].count(False) == 1 and workspace.index == 0
    qtbot.mouseRelease(workspace.next_button, Qt.MouseButton.LeftButton)
    assert len(workspace.findChildren(Page)) == 2 and workspace.page(1).isVisible()


def test_a_reopened_study_starts_where_it_was_left(show, session):
    session.store(report=ReportOptions("Title"))
    assert show(TitleWorkspace(session)).index == 1


def test_a_choice_reports_only_what_the_user_chose(show, qtbot):
    chosen = []
    choice = show(Choice({None: "Automatic", (1, 2): "Two", 3: "Three"}, chosen.append))
    choice.set_value(3)
    choice.set_options({(1, 2): "Two", 3: "Three"})
    qtbot.keyClick(choice, Qt.Key.Key_Up)
    assert chosen == [(1, 2)]


def test_an_error_while_a_workspace_comes_into_view_is_an_error_and_no_crash(session, monkeypatch):
    workspace = TitleWorkspace(session)
    monkeypatch.setattr(workspace, "is_done", [].__getitem__)
    with pytest.raises(IndexError):
        workspace.show()
    workspace.close()
