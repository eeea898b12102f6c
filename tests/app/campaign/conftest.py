import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from app.campaign.campaigns import Campaigns
from app.campaign.workspace import CampaignWorkspace

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """Works the real window with the mouse and the keys, and counts clicks."""

    def __init__(self, qtbot, window, answers):
        self.qtbot, self.window, self.answers, self.clicks = qtbot, window, answers, 0

    @property
    def workspace(self):
        return self.window.places.workspace

    @property
    def page(self):
        return self.workspace.current_page

    @property
    def live(self):
        return Campaigns.of(self.window.session).in_view

    @property
    def rows(self):
        table = self.window.session.modelling.table
        return table.row_count if table else 0

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        self.until(lambda: isinstance(self.workspace, CampaignWorkspace))
        self.until(lambda: not (self.window.session.jobs.busy or self.live.tasks))
        self.qtbot.wait(20)

    def drop(self, path):
        content, action = QMimeData(), Qt.DropAction.CopyAction
        content.setUrls([QUrl.fromLocalFile(str(path))])
        QApplication.sendEvent(self.window, QDragEnterEvent(QPoint(400, 300), action, content, LEFT, PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(400, 300), action, content, LEFT, PLAIN))
        self.qtbot.wait(20)
        self.settle()

    def click(self, widget, *answers, at=None):
        """Each answer to a dialog is a click too."""
        self.until(lambda: widget.isVisible() and widget.isEnabled())
        self.answers.buttons += answers
        self.clicks += 1 + len(answers)
        self.qtbot.mouseClick(widget, LEFT, pos=at or widget.rect().center())
        assert not self.answers.buttons

    def click_cell(self, table, line, column):
        self.click(table.viewport(), at=table.visualRect(table.source.index(line, column)).center())

    def type_in_cell(self, table, line, column, text):
        self.click_cell(table, line, column)
        self.qtbot.keyClick(table, Qt.Key.Key_F2)
        editor = next(each for each in table.findChildren(QLineEdit) if each.isVisible())
        self.type(editor, text)

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.qtbot.wait(10)

    def click_number_after(self, words):
        text = self.page.printed.text
        cursor = text.document().find(words)
        cursor.setPosition(cursor.selectionEnd() + 3)
        self.click(text.viewport(), at=text.cursorRect(cursor).center())

    def next(self, *answers):
        self.click(self.workspace.next_button, *answers)


@pytest.fixture
def user(qtbot, window, answers):
    yield User(qtbot, window, answers)
    campaigns = Campaigns.of(window.session)
    campaigns.stop_on_leaving = True
    campaigns.close()
    qtbot.waitUntil(lambda: not any("keeper" in thread.name for thread in threading.enumerate()), timeout=20_000)
