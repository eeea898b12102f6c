"""The run sheet, with the results to type or paste in."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.plan.sieves_dialog import SievesDialog
from app.shell.jobs import Job
from app.shell.routing import TABLES_TO_OPEN, TABLES_TO_SAVE
from app.shell.session import Session
from app.surrogate.cell_editor import CellEditor, Loaded, may_replace_table
from app.surrogate.row_table import RowTable, cell_style, shown_column
from app.surrogate.table_page import LOAD_JOB, open_here
from app.widgets.controls import button, finish_typing
from app.widgets.dialogs import ask_open_many, ask_save
from app.widgets.layout import row
from app.widgets.page import Page
from app.widgets.table import CellStyle
from core.experiments.design.layouts import MOST_SHEET_RUNS
from core.experiments.design.run_sheet import current_sheet, runs_made
from core.experiments.plan import RunSheet
from core.experiments.sheet_table import runs_lacking, sheet_table, with_lacking_runs
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.notation import notation_of
from core.tables.outcomes import failed_rows
from core.tables.reading.files import file_sources
from core.tables.roles.plan import run_sheet_plan
from core.tables.runs import runs_done
from core.tables.table import ReadOptions, Table
from core.tables.updating import read_again, run_reading
from core.tables.writing import write_table

ADVICE = "Type or paste the results, or 'failed'. Correct any setting that was not as planned."
COUNT_JOB = "runs.count"
MOST_ROWS_AT_ONCE = 5000
"""To search more for the words of failed runs would be a visible pause."""


class RunsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._blank: tuple[RunSheet, Loaded] | None = None
        self.grid = RowTable()
        self.grid.setAccessibleName("Runs")
        self.editor = CellEditor(self, self.grid, self._shown)
        self.save_button = button("Save as a sheet…", self._save, tip="With the results so far, to print or fill in")
        self.load_button = button("Load results…", self._load_results, tip="The run sheet, filled in wholly or in part")
        tip = "Efficiency, d50, Ep and bypass, from each run's feed, oversize and undersize"
        self.sieves_button = button("Sieve analyses…", self._open_sieves, tip=tip)
        self.sieves: SievesDialog | None = None
        self.body.addWidget(self.grid, 1)
        self.body.addLayout(row(self.save_button, self.load_button, self.sieves_button, None))

    def refresh(self) -> None:
        shown = self._shown()
        for widget in (self.grid, self.save_button):
            widget.setVisible(shown is not None)
        if shown:
            self._show_runs(*shown)
        else:
            self.set_headline("There is no run sheet yet.", "Choose a design, or load a table of runs.")
        self.editor.refresh()
        self._compare_with_design()

    @property
    def _sheet(self) -> RunSheet | None:
        return current_sheet(self.session.planning.design, self.session.planning.sheet)

    def _shown(self) -> Loaded | None:
        """The table in view, or else the empty run sheet."""
        modelling, sheet = self.session.modelling, self._sheet
        if modelling.table:
            return modelling.table, modelling.choices
        if sheet and not (self._blank and self._blank[0] is sheet):
            self._blank = sheet, sheet_table(sheet)
        return self._blank[1] if sheet and self._blank else None

    def _show_runs(self, table: Table, choices: Choices) -> None:
        if table.row_count <= MOST_ROWS_AT_ONCE:
            self.session.jobs.drop(COUNT_JOB)
            self._show_progress(table, _progress(table, choices))
        else:
            job = Job(partial(self._show_progress, table), self.set_headline)
            self.session.jobs.start(COUNT_JOB, lambda _: _progress(table, choices), job)
        columns, plan = table.columns, run_sheet_plan(table)
        results = [index for index, c in enumerate(columns) if c.header in (*choices.targets, *plan.responses)]

        waiting = np.all([np.ones(table.row_count, bool), *(columns[index].empty for index in results)], axis=0)

        def style(at: int, index: int) -> CellStyle:
            if index in results and waiting[at]:
                return replace(cell_style(table, columns[index], choices, at), background="warning_tint")
            return cell_style(table, columns[index], choices, at)

        numbers = None if plan.responses else range(1, table.row_count + 1)
        self.grid.set_columns([shown_column(table, column, choices) for column in columns], style, numbers)
        for index, column in enumerate(columns):
            # The same long text in every row would only push the results away from their settings.
            self.grid.setColumnHidden(index, column.header in plan.constraints)
        if results and not self.grid.currentIndex().isValid():
            self.grid.go_to_cell(int(np.argmax(waiting)), results[0])

    def _show_progress(self, table: Table, progress: tuple[int, int]) -> None:
        done, failed = progress
        failures = f", of which {failed:,} failed" if failed else ""
        kept = f" They are kept in the study: {table.name} is not changed." if table.was_read else ""
        self.set_headline(f"{done:,} of {counted(table.row_count, 'run')} done{failures}.", ADVICE + kept)

    def _compare_with_design(self) -> None:
        """The table never follows a change of the design by itself, since it holds results."""
        table, sheet = self.session.modelling.table, self._sheet
        text, actions = "", [("Start a new table", self._start_table)]
        if (
            table
            and sheet
            and table.row_count <= MOST_SHEET_RUNS
            and (sheet.earlier or not (table.was_read and runs_made(sheet, table.unedited)))
        ):
            lacking = runs_lacking(sheet, table)
            if lacking is None or not set(run_sheet_plan(table).factors) <= set(lacking):
                text = "The design has other factors or levels than these runs, which are kept as they are."
            elif count := len(next(iter(lacking.values()))):
                text = f"The design has {counted(count, 'run')} that this table lacks. Its own runs are kept."
                actions.insert(0, ("Add them below", lambda: self._add_runs(table, sheet)))
            elif not table.was_read and (more := [h for h in sheet.responses if h not in table.headers]):
                text = f"The design has the result '{more[0]}', which this table lacks."
        self.messages.set("design", text, "info", *actions)

    def _add_runs(self, table: Table, sheet: RunSheet) -> None:
        longer, choices = with_lacking_runs(table, self.session.modelling.choices, sheet)
        self.session.edit_modelling("Add the design's runs", table=longer, choices=choices)

    def _start_table(self) -> None:
        study = self.session.study.with_new_table("runs").with_parts(planning=self.session.planning)
        self.session.edit_study("Start a new table", study)
        self.session.place_requested.emit("plan", "Runs")

    def _open_sieves(self) -> None:
        finish_typing()
        self.sieves = self.sieves or SievesDialog(self.session, self, self._shown)
        self.sieves.show()

    def _save(self) -> None:
        finish_typing()
        shown = self._shown()
        if shown and (path := ask_save(self, "Save the run sheet", "run sheet.xlsx", TABLES_TO_SAVE)):
            table = shown[0]
            if any(path.resolve() == file.resolve() for file in self.session.study.files):
                self.messages.set(
                    "runs.save", f"The study reads {path.name}, and never changes it. Choose another name."
                )
                return

            def write(_: object) -> None:
                rows = zip(*(column.cells() for column in table.columns), strict=True)
                write_table(path, table.headers, rows, notation_of(table))

            self.run_saving("runs.save", path, write)

    def _load_results(self) -> None:
        finish_typing()
        if not (paths := ask_open_many(self, "Load the filled-in run sheet", TABLES_TO_OPEN)):
            return
        sources, before = file_sources(paths), self.session.modelling
        if not (before.table and (before.table.originals or before.table.added_rows)):
            open_here(self, sources)
            return

        def done(loaded: Loaded) -> None:
            if self.session.modelling.table is before.table:
                self.session.edit_modelling("Load results", table=loaded[0], choices=loaded[1])

        def replace_table() -> None:
            if may_replace_table(self):
                open_here(self, sources)

        def failed(problem: str) -> None:
            self.messages.set(LOAD_JOB, problem, "error", ("Open it in place of this table", replace_table))

        # What was typed here joins what was typed there.
        arguments = before.table, before.choices, sources, ReadOptions()
        self.run(LOAD_JOB, partial(run_reading, read_again, arguments, sources), done, "Reading…", failed=failed)


def _progress(table: Table, choices: Choices) -> tuple[int, int]:
    """How many runs are done, and how many of those failed."""
    return int(runs_done(table, choices).sum()), int(failed_rows(table, choices).sum())
