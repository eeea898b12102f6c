"""One action that reads the source files again and reruns with the same choices."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication

from app.shell.jobs import Job
from app.shell.session import Session
from app.widgets.workspace import Workspace
from core.numbers import counted
from core.study.modelling import Modelling
from core.tables.updating import can_reload, source_changed

TITLE = "Reload and rerun"
NOTICE = "source changed"


class Reloader(QAction):
    """Also offers itself on the step of the results, when the user comes back from changing the file."""

    def __init__(self, session: Session, workspace: Workspace, load_step: int, results_step: int) -> None:
        super().__init__(TITLE, workspace)
        self._session, self._workspace = session, workspace
        self._load_step, self._results_step = load_step, results_step
        self.setShortcut("F5")
        self.triggered.connect(self.reload)
        workspace.addAction(self)
        workspace.step_changed.connect(self._look_at_source)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._follow_activation)

    @property
    def possible(self) -> bool:
        table = self._session.modelling.table
        return table is not None and can_reload(table)

    def reload(self) -> None:
        if self.possible:
            self._workspace.go_to(self._load_step)
            page: Any = self._workspace.current_page
            page.reload(then=partial(self._rerun, self._session.modelling))

    def _rerun(self, before: Modelling) -> None:
        now = self._session.modelling
        if before.table and now.table:
            change = f"{counted(now.table.row_count, 'row')} ({now.table.row_count - before.table.row_count:+,})"
            news = "the data has not changed" if now.basis == before.basis else change
            self._session.notified.emit(f"Reloaded {now.table.name}: {news}.")
            if len(now.table.set_aside) > len(before.table.set_aside):
                return  # The Load step asks which of the values should count.
        if not self._workspace.blocker(self._results_step):
            self._workspace.go_to(self._results_step)

    def _follow_activation(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self._workspace.isVisible():
            self._look_at_source(self._workspace.index)

    def _look_at_source(self, step: int) -> None:
        table = self._session.modelling.table
        if step != self._results_step or table is None:
            return
        messages = self._workspace.page(step).messages

        def tell(changed: bool) -> None:
            text = f"{table.name} has changed since it was read." if changed else ""
            messages.set(NOTICE, text, "info", (TITLE, self.reload))

        job = Job(tell, lambda _: tell(False))
        self._session.jobs.start("table.source", lambda _: source_changed(table), job)
