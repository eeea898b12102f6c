"""The start page and the workspaces, of which one is in view."""

import pkgutil
from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.shell.preloading import PRELOADER
from app.shell.session import Session
from app.shell.workspaces import WORKSPACES, opening_workspace
from app.widgets.workspace import Workspace

START = "start"
TURN_MILLISECONDS = 5


class Places(QStackedWidget):
    """A workspace is built when it is first shown, and afresh for each study and table."""

    def __init__(self, session: Session, start_page: QWidget) -> None:
        super().__init__()
        self._session, self._start_page, self._blank = session, start_page, QWidget()
        self._workspaces: dict[str, Workspace] = {}
        self.name = START
        self.switches = self._switches()
        self._due: deque[Callable[[], object]] = deque()
        self._turns = QTimer(self, singleShot=True, interval=TURN_MILLISECONDS)
        self._turns.timeout.connect(self._take_turn)
        self.addWidget(start_page)
        self.addWidget(self._blank)
        session.replaced.connect(lambda: self._start_afresh(opening_workspace(session.study)))
        session.table_switched.connect(lambda: self._start_afresh(None if self.name == START else self.name))

    @property
    def workspace(self) -> Workspace | None:
        return self._workspaces.get(self.name)

    def show_start_page(self) -> None:
        self._show(START, self._start_page)

    def show_workspace(self, name: str, step: str = "") -> Workspace:
        """At the step with this title. It is chosen first, so that no other page is built, or counts as seen."""
        workspace = self._built(name)
        if step:
            workspace.go_to([each.title for each in workspace.steps].index(step))
        self._show(name, workspace)
        return workspace

    def prepare(self, name: str) -> None:
        if (workspace := self._built(name)).index < 0:
            workspace.prepare(workspace.opening_step())

    def _switches(self) -> dict[str, QAction]:
        titles = {START: "Start"} | {name: place.title for name, place in WORKSPACES.items()}
        group, actions = QActionGroup(self), {}
        for number, (name, title) in enumerate(titles.items()):
            action = actions[name] = QAction(title, group, checkable=True, toolTip=f"{title} (Ctrl+{number})")
            action.setShortcut(f"Ctrl+{number}")
            show = self.show_start_page if name == START else partial(self.show_workspace, name)
            action.triggered.connect(lambda _=False, show=show: show())
        return actions

    def _built(self, name: str) -> Workspace:
        if name not in self._workspaces:
            PRELOADER.wait()
            self._workspaces[name] = pkgutil.resolve_name(WORKSPACES[name].builder)(self._session)
            self.addWidget(self._workspaces[name])
        return self._workspaces[name]

    def _show(self, name: str, widget: QWidget) -> None:
        self.name = name
        self.switches[name].setChecked(True)
        self.setCurrentWidget(widget)
        widget.setFocus()

    def _start_afresh(self, name: str | None) -> None:
        """Deleting each old workspace, building the new page and showing it would together be a visible pause."""
        self._show(name or START, self._blank if name else self._start_page)
        while self._workspaces:
            _, workspace = self._workspaces.popitem()
            self.removeWidget(workspace)
            self._due.append(workspace.deleteLater)
        self._due += (self._build_opening_page, self._show_opening_page)
        self._turns.start()

    def _take_turn(self) -> None:
        self._due.popleft()()
        if self._due:
            self._turns.start()

    def _build_opening_page(self) -> None:
        if self.currentWidget() is self._blank:
            self.prepare(self.name)

    def _show_opening_page(self) -> None:
        if self.currentWidget() is self._blank:
            self.show_workspace(self.name)
