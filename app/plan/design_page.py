"""The kind of design, and the run sheet."""

from dataclasses import replace

import numpy as np

from app.plan.page import PlanPage
from app.shell.routing import TABLES_TO_SAVE
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button, finish_typing
from app.widgets.dialogs import ask_save
from app.widgets.layout import Card, row
from app.widgets.messages import Messages
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label, tooltip
from core.experiments.design.layouts import MOST_SHEET_RUNS
from core.experiments.design.run_sheet import KINDS, current_sheet, make_run_sheet, write_run_sheet
from core.experiments.plan import DesignSettings, Kind, RunSheet
from core.numbers import counted
from core.tables.cells import number_text

JOB = "design.sheet"


class DesignPage(PlanPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._asked: DesignSettings | None = None
        self._shown: RunSheet | None = None
        self.body.addWidget(self._sheet_card())

    def _sheet_card(self) -> Card:
        names = {key: kind.name for key, kind in KINDS.items()}
        self.kind = Choice(names, self._set_kind)
        self.sizes = Choice((), lambda runs: self._edit("Change runs", runs=runs))
        self.runs = WholeNumber(2, MOST_SHEET_RUNS, lambda runs: self._edit("Change runs", runs=runs), " runs")
        self.replicates = WholeNumber(1, 20, lambda count: self._edit("Change repeats", replicates=count), " × each")
        named = {"Kind of design": self.kind, "Size": self.sizes, "Runs": self.runs, "Repeats": self.replicates}
        for name, widget in named.items():
            widget.setAccessibleName(name)
            widget.setToolTip(tooltip(name))
        self.suits = Label(role="muted")
        self.problems = Messages()
        self.sheet = DataTable()
        self.sheet.setAccessibleName("Run sheet")
        self.shuffle_button = button("Shuffle", lambda: self._edit("Shuffle runs", seed=self._design.seed + 1))
        self.save_button = button("Save run sheet…", self._save)
        return Card(
            "",
            row(
                "Design", self.kind, self.sizes, self.runs, self.replicates, None, self.shuffle_button, self.save_button
            ),
            self.suits,
            self.problems,
            self.sheet,
        )

    @property
    def _sheet(self) -> RunSheet | None:
        return current_sheet(self._design, self.session.planning.sheet)

    def refresh(self) -> None:
        design, sheet = self._design, self._sheet
        self.kind.set_value(design.kind)
        self.replicates.set_value(design.replicates)
        self.suits.setText(KINDS[design.kind].suits)
        for widget in (self.save_button, self.shuffle_button, self.sheet):
            widget.setEnabled(sheet is not None)
        if sheet or not design.factors:
            self._asked = None
            self.session.jobs.drop(JOB)
            self.problems.clear()
            self._show_sheet(sheet)
        elif design != self._asked:
            self._asked = design
            self.run(
                JOB,
                lambda _: make_run_sheet(design),
                lambda made: self.session.store(planning=replace(self.session.planning, sheet=made)),
                "Laying out the runs…",
                cancelled=lambda _: self._show_problem("Stopped. Change a setting to lay out the runs."),
                failed=self._show_problem,
            )

    def _show_problem(self, text: str) -> None:
        self.messages.clear(JOB)
        self.problems.clear()
        self._show_sheet(None)
        actions = [("Reset runs", self._reset_runs)] if self._design.runs else []
        actions.append(("Change the factors", lambda: self.session.place_requested.emit("plan", "Factors")))
        self.problems.set("sheet", text, "warning", *actions)

    def _show_sheet(self, sheet: RunSheet | None) -> None:
        self.sizes.setVisible(bool(sheet and sheet.sizes))
        self.runs.setVisible(bool(sheet and not sheet.sizes))
        if sheet is None:
            self._shown = None
            self.sheet.set_columns([])
            self.set_headline("There is no run sheet yet.")
        elif sheet is not self._shown:
            self._shown = sheet
            distinct = len(sheet.x) // sheet.made_from.replicates
            self.sizes.set_options({size: counted(size, "run") for size in sheet.sizes})
            self.sizes.set_value(distinct)
            self.runs.set_value(distinct)
            breaking, marked = set(sheet.breaking), CellStyle(background="warning_tint", tip="Breaks a constraint")
            self.sheet.set_columns(_columns(sheet), lambda run, _: marked if run in breaking else None)
            self.set_headline(
                f"{sheet.title}: {counted(len(sheet.x), 'run')} for {counted(len(sheet.factors), 'factor')}.",
                "Make the runs in this order. Type their results in the next step, or save the sheet for Excel.",
            )
        if sheet:
            notes = list(sheet.notes)
            if sheet.breaking:
                filling = "Take a Latin hypercube", lambda: self._set_kind("latin-hypercube")
                self.problems.set("constraints", notes.pop(0), "warning", filling)
            self.suits.setText(" ".join([KINDS[sheet.made_from.kind].suits, *notes]))

    def _set_kind(self, kind: Kind) -> None:
        self._edit("Change design", kind=kind, runs=None)

    def _reset_runs(self) -> None:
        self._edit("Change runs", runs=None)

    def _save(self) -> None:
        finish_typing()
        design, sheet = self._design, self._sheet
        if path := ask_save(self, "Save the run sheet", "run sheet.xlsx", TABLES_TO_SAVE):
            self.run_saving(
                "design.save", path, lambda _: write_run_sheet(sheet or make_run_sheet(design), path, design.notation)
            )


def _columns(sheet: RunSheet) -> list[ViewColumn]:
    def numbers(header: str, values: np.ndarray) -> ViewColumn:
        return ViewColumn(header, values, text=lambda run: number_text(values[run]))

    return [
        ViewColumn("Run", np.arange(1, len(sheet.x) + 1)),
        *(
            ViewColumn(factor.header, factor.cells(values)) if factor.categories else numbers(factor.header, values)
            for factor, values in zip(sheet.factors, sheet.x.T, strict=True)
        ),
    ]
