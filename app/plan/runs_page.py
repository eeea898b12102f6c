"""The run sheet, on its way to the machine and back."""

from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.surrogate.table_page import open_here
from app.widgets.controls import button
from app.widgets.dialogs import ask_open_many
from app.widgets.layout import row
from app.widgets.page import Page
from core.numbers import counted
from core.tables.reading.files import file_sources


class RunsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.load_button = button("Load results…", self._load_results, tip="The run sheet, filled in wholly or in part")
        self.body.addLayout(row(self.load_button, None))
        self.body.addStretch()

    def refresh(self) -> None:
        if table := self.session.modelling.table:
            self.set_headline(f"{table.name} has {counted(table.row_count, 'run')}.")
        else:
            self.set_headline("Make the runs in the sheet's order, fill in the results and load it.")

    def _load_results(self) -> None:
        if paths := ask_open_many(self, "Load the filled-in run sheet", TABLES_TO_OPEN):
            open_here(self, file_sources(paths))
