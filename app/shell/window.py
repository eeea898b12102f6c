"""The main window."""

import pkgutil

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from app.shell.session import Session
from app.shell.side_bar import SideBar
from app.shell.workspaces import WORKSPACES
from app.widgets.layout import panel, row
from app.widgets.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._workspaces: dict[str, Workspace] = {}
        self._stack = QStackedWidget()
        self._stack.addWidget(QWidget())
        self.places = {name: QAction(place.title, self) for name, place in WORKSPACES.items()}
        for name, action in self.places.items():
            action.triggered.connect(lambda _=False, name=name: self.show_workspace(name))
        layout = row(SideBar(self.places, {}), self._stack)
        layout.setSpacing(0)
        self.setCentralWidget(panel(layout))
        self.menuBar().addMenu("&Edit").addAction(undo := session.history.createUndoAction(self))
        undo.setShortcut("Ctrl+Z")
        self.resize(1366, 700)

    def show_workspace(self, name: str) -> Workspace:
        if name not in self._workspaces:
            self._workspaces[name] = pkgutil.resolve_name(WORKSPACES[name].builder)(self.session)
            self._stack.addWidget(self._workspaces[name])
        self._stack.setCurrentWidget(self._workspaces[name])
        return self._workspaces[name]
