"""Which of the study's tables is in view, and adding, renaming and removing one."""

from PySide6.QtWidgets import QInputDialog, QWidget

from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.dialogs import ask, tell
from app.widgets.layout import row
from core.errors import InputError

PICKER_WIDTH = 240
SECONDS_WORTH_ASKING = 5
"""Shorter work starts again unnoticed when its table comes back into view."""


class TablePicker(QWidget):
    """Shows only while there is more than one table."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._offered = session, dict[str, str]()
        self.choice = Choice(on_change=self._switch)
        self.choice.setAccessibleName("Table in view")
        self.choice.setFixedWidth(PICKER_WIDTH)
        layout = row("Table", self.choice)
        layout.setContentsMargins(0, 0, 8, 0)
        self.setLayout(layout)
        session.changed.connect(self._refresh)
        self._refresh()

    def add_table(self) -> None:
        if self._may_stop_work():
            self._session.edit_study("Add a table", self._session.study.with_new_table("table"))

    def rename_table(self) -> None:
        study = self._session.study
        name, accepted = QInputDialog.getText(self.window(), "Rename the table", "Name", text=study.in_view)
        try:
            if accepted and name != study.in_view and self._may_stop_work():
                self._session.edit_study("Rename the table", self._session.study.with_table_renamed(name))
        except InputError as error:
            tell(self.window(), "The table was not renamed.", str(error))

    def remove_table(self) -> None:
        study = self._session.study
        self._session.edit_study("Remove the table", study.without_table())
        self._session.notified.emit(f"Removed the table '{study.in_view}'. Ctrl+Z brings it back.")

    def _switch(self, name: str) -> None:
        if self._may_stop_work():
            self._session.view_table(name)
        self._refresh()

    def _may_stop_work(self) -> bool:
        if self._session.jobs.seconds_at_stake < SECONDS_WORTH_ASKING:
            return True
        text = "It belongs to the table in view, and would have to start afresh."
        return ask(self.window(), "Stop the calculation?", text, "Stop it", "Let it finish") == "Stop it"

    def _refresh(self) -> None:
        study = self._session.study
        tables = {name: each.modelling.table for name, each in study.experiments.items()}
        offered = {name: f"{name} ({t.name})" if t and name not in t.name else name for name, t in tables.items()}
        if list(offered.items()) != list(self._offered.items()):
            self._offered = offered
            self.choice.set_options(offered)
        self.choice.set_value(study.in_view)
        self.setVisible(len(offered) > 1)
