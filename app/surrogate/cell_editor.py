"""Turns what is typed into a page's rows into edits of the table in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from app.surrogate.row_table import RowTable
from app.widgets.cell_grid import Changes
from app.widgets.dialogs import ask
from app.widgets.page import Page
from core.errors import InputError
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.cleaning.ledger import edited_rows, set_aside_warning
from core.tables.editing import can_delete, delete_rows, edit_cells, settle_set_aside, take_back
from core.tables.table import Table

Loaded = tuple[Table, Choices]
Change = Callable[[Table, Choices], Loaded]
PROBLEM, SET_ASIDE = "cells", "set aside"
MOST_CELLS_AT_ONCE = 5000
"""More take too long for the window to wait."""


class CellEditor(QObject):
    def __init__(self, page: Page, grid: RowTable, blank: Callable[[], Loaded | None] = lambda: None) -> None:
        """`blank` gives the table that the first entry begins, while the study has none."""
        super().__init__(grid)
        self._page, self._grid, self._blank = page, grid, blank
        grid.cells_entered.connect(self._enter)
        grid.refused.connect(partial(page.messages.set, PROBLEM))
        self.take_back_action = QAction("Take back the edit", grid, enabled=False)
        self.take_back_action.triggered.connect(self._take_back_selected)
        grid.insertAction(grid.actions()[-1], self.take_back_action)
        self.delete_action = QAction("Delete the added rows", grid, visible=False)
        self.delete_action.triggered.connect(self._delete_selected)
        grid.insertAction(grid.actions()[-1], self.delete_action)
        grid.selectionModel().selectionChanged.connect(self._offer_actions)

    def refresh(self) -> None:
        """For the page's own `refresh`."""
        table = self._page.session.modelling.table
        actions = [("Forget them", partial(self._settle, False))]
        if table and any(edit.row is not None for edit in table.set_aside):
            actions = [("Use what I typed", partial(self._settle, True)), ("Keep the file's", actions[0][1])]
        self._page.messages.set(SET_ASIDE, set_aside_warning(table) if table else "", "warning", *actions)
        self._page.messages.clear(PROBLEM)
        self._offer_actions()

    def take_back_all(self) -> None:
        """Results that were typed into a run sheet are no edits, and stay."""
        self._change("Take back all edits", lambda table, choices: take_back(table, choices, edited_rows(table)))

    def _enter(self, changes: Changes) -> None:
        typed = {self._grid.source.columns[column].header: cells for column, cells in changes.items()}
        count = sum(map(len, typed.values()))
        self._change(f"Edit {counted(count, 'cell')}", partial(edit_cells, typed=typed), count)

    def _take_back_selected(self) -> None:
        cells = {self._grid.source.columns[column].header: rows for column, rows in self._grid.selected_cells().items()}
        self._change("Take back edits", partial(take_back, cells=cells), sum(map(len, cells.values())))

    def _settle(self, use_typed: bool) -> None:
        self._change("Settle edits", partial(settle_set_aside, use_typed=use_typed))

    def _delete_selected(self) -> None:
        rows = self._grid.selected_rows()
        self._change(f"Delete {counted(len(rows), 'row')}", partial(delete_rows, rows=rows))

    def _offer_actions(self) -> None:
        table, columns = self._page.session.modelling.table, self._grid.source.columns
        self.delete_action.setVisible(
            bool(table and table.added_rows and can_delete(table, self._grid.selected_rows()))
        )
        edited = table.edited if table and table.row_count == len(self._grid.source.order) else {}
        cells = self._grid.selected_cells().items() if edited else ()
        self.take_back_action.setEnabled(
            any(columns[at].header in edited and edited[columns[at].header][rows].any() for at, rows in cells)
        )

    def _change(self, description: str, change: Change, cells: int = 0) -> None:
        session = self._page.session
        before = session.modelling
        if not (start := (before.table, before.choices) if before.table else self._blank()):
            return

        def done(changed: Loaded) -> None:
            if session.modelling.table is not before.table or session.modelling.choices is not before.choices:
                self._page.messages.set(PROBLEM, "The table changed meanwhile, so those cells were not entered.")
            elif changed[0] is not start[0]:
                session.edit(description, modelling=replace(session.modelling, table=changed[0], choices=changed[1]))

        if cells > MOST_CELLS_AT_ONCE:
            self._page.run(PROBLEM, lambda _: change(*start), done, "Entering the cells…")
            return
        try:
            done(change(*start))
        except InputError as problem:
            self._page.messages.set(PROBLEM, str(problem))


def may_replace_table(page: Page) -> bool:
    """Asks, if the table in view holds cells that were typed here and are in no file."""
    table = page.session.modelling.table
    if not table or not (count := sum(int(edited.sum()) for edited in table.edited.values())):
        return True
    headline = f"You have typed {counted(count, 'cell')} into {table.name}."
    return ask(page, headline, "Another table would take its place, without them.", "Replace it", "Cancel") != "Cancel"
