"""One action that reads the source files again and reruns with the same choices."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication

from app.shell.jobs import Job
from app.widgets.workspace import Workspace
from app.wizard.slot import Slot
from core.numbers import counted
from core.study.fitting import reloaded
from core.study.modelling import Modelling
from core.tables.updating import can_reload, source_changed

TITLE = "Reload and rerun"
NOTICE = "source changed"


class Reloader(QAction):
    """Also offers itself on the step of the results, when the user comes back from changing the file."""

    def __init__(self, slot: Slot, workspace: Workspace, results_step: int) -> None:
        super().__init__(TITLE, workspace)
        self._slot, self._workspace, self._results_step = slot, workspace, results_step
        self.setShortcut("F5")
        self.triggered.connect(self.reload)
        workspace.addAction(self)
        workspace.step_changed.connect(self._look_at_source)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._follow_activation)

    @property
    def possible(self) -> bool:
        table = self._slot.modelling.table
        return table is not None and can_reload(table)

    def reload(self) -> None:
        before, page = self._slot.modelling, self._workspace.current_page
        if self.possible:
            page.messages.clear(NOTICE)
            name = f"{self._slot.name}.reload"
            page.run(name, lambda _: reloaded(before), lambda after: self._rerun(before, after), "Reading the file…")

    def _rerun(self, before: Modelling, after: Modelling) -> None:
        now = self._slot.modelling
        if now.table is not before.table or now.choices is not before.choices:
            self.reload()
            return
        if before.table and after.table:
            counts = counted(after.table.row_count, "row"), f"{after.table.row_count - before.table.row_count:+,}"
            news = "the data has not changed" if after.basis == before.basis else "{} ({})".format(*counts)
            self._slot.session.notified.emit(f"Reloaded {after.table.name}: {news}.")
        self._slot.edit(TITLE, table=after.table, choices=after.choices)
        if not self._workspace.blocker(self._results_step):
            self._workspace.go_to(self._results_step)

    def _follow_activation(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self._workspace.isVisible():
            self._look_at_source(self._workspace.index)

    def _look_at_source(self, step: int) -> None:
        table = self._slot.modelling.table
        if step != self._results_step or table is None:
            return
        messages = self._workspace.page(step).messages

        def tell(changed: bool) -> None:
            text = f"{table.name} has changed since it was read." if changed else ""
            messages.set(NOTICE, text, "info", (TITLE, self.reload))

        job = Job(tell, lambda _: tell(False))
        self._slot.session.jobs.start(f"{self._slot.name}.source", lambda _: source_changed(table), job)
