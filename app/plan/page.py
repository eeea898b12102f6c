"""Step 1: the factors, the kind of design, and the run sheet."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from app.plan.calculators import CalculatorDialog
from app.plan.factor_table import FactorTable
from app.shell.routing import TABLES_TO_OPEN, TABLES_TO_SAVE
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button, finish_typing
from app.widgets.dialogs import ask_open, ask_open_many, ask_save
from app.widgets.layout import Card, form, row
from app.widgets.messages import Messages
from app.widgets.page import Page
from app.widgets.table import Column, DataTable
from app.widgets.text import Label, tooltip
from core.experiments.design.factor_list import FactorList, read_factor_list
from core.experiments.design.layouts import MOST_SHEET_RUNS
from core.experiments.design.run_sheet import KINDS, current_sheet, make_run_sheet, write_run_sheet
from core.experiments.design.templates import VIBRATING_SCREEN
from core.experiments.plan import DesignSettings, FactorRow, RunSheet
from core.numbers import counted
from core.tables.cells import number_text
from core.tables.notation import Notation

JOB = "design.sheet"


class DesignPage(Page):
    results_chosen = Signal(list)
    """The paths of filled-in run sheets."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._asked: DesignSettings | None = None
        self._shown: RunSheet | None = None
        self._notation: Notation | None = None
        self.calculators: CalculatorDialog | None = None
        cards = row(self._factors_card(), self._sheet_card())
        cards.setStretch(0, 4)
        cards.setStretch(1, 5)
        self.body.addLayout(cards)

    def _factors_card(self) -> Card:
        self.factors = FactorTable()
        self.factors.factors_edited.connect(lambda: self._set_factors(self.factors.factors))
        self.responses = QLineEdit(placeholderText="efficiency [%]; time [s]")
        self.responses.setToolTip(tooltip("What you will measure in each run, with a semicolon between."))
        self.responses.editingFinished.connect(self._set_responses)
        self.template_button = button("Vibrating screen", self._use_template, tip="Start from seven typical factors")
        self.list_button = button("Open list…", self._open_list, tip="A table of name, low, high and levels")
        self.remove_button = button("Remove", self.factors.remove_selected, tip="Remove the selected factors")
        self.calculators_button = button(
            "Calculators…", self._show_calculators, tip="Screening efficiency, screening time and throw"
        )
        return Card(
            "What to vary",
            row(self.template_button, self.list_button, self.remove_button, None, self.calculators_button),
            self.factors,
            Label("Levels: how many from low to high, or a list such as 2; 4; 8 or steel; rubber.", "muted"),
            form(("What to measure", self.responses)),
        )

    def _sheet_card(self) -> Card:
        names = {key: kind.name for key, kind in KINDS.items()}
        self.kind = Choice(names, lambda kind: self._edit("Change design", kind=kind, runs=None))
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
        self.save_button = button("Save run sheet…", self._save, "primary")
        self.load_button = button("Load results…", self._load_results, tip="The run sheet, filled in wholly or in part")
        return Card(
            "Run sheet",
            row(self.kind, self.sizes, self.runs, self.replicates, None, self.shuffle_button),
            self.suits,
            self.problems,
            self.sheet,
            row(None, self.save_button, self.load_button),
        )

    @property
    def _design(self) -> DesignSettings:
        return self.session.study.screening.design

    @property
    def _sheet(self) -> RunSheet | None:
        return current_sheet(self._design, self.session.study.screening.sheet)

    def refresh(self) -> None:
        design, sheet = self._design, self._sheet
        self.factors.show_factors(design.factors)
        if not self.responses.isModified():
            self.responses.setText("; ".join(design.responses))
        self.kind.set_value(design.kind)
        self.replicates.set_value(design.replicates)
        self.suits.setText(KINDS[design.kind].suits)
        self.remove_button.setEnabled(bool(design.factors))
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
                lambda made: self.session.store(screening=replace(self.session.study.screening, sheet=made)),
                "Laying out the runs…",
                cancelled=lambda _: self._show_problem("Stopped. Change a setting to lay out the runs."),
                failed=self._show_problem,
            )

    def _show_problem(self, text: str) -> None:
        # Beside the sheet, so that the list does not jump while a factor is half typed.
        self.messages.clear(JOB)
        self._show_sheet(None)
        actions = [("Reset runs", self._reset_runs)] if self._design.runs else []
        self.problems.set("sheet", text, "warning", *actions)

    def _show_sheet(self, sheet: RunSheet | None) -> None:
        self.sizes.setVisible(bool(sheet and sheet.sizes))
        self.runs.setVisible(bool(sheet and not sheet.sizes))
        if sheet is None:
            self._shown = None
            self.sheet.set_columns([])
            self.set_headline(
                "Plan the trials: list the settings that you can vary.",
                "Or start from the vibrating screen. If you have results already, load them.",
            )
        elif sheet is not self._shown:
            self._shown = sheet
            distinct = len(sheet.x) // sheet.made_from.replicates
            self.sizes.set_options({size: counted(size, "run") for size in sheet.sizes})
            self.sizes.set_value(distinct)
            self.runs.set_value(distinct)
            self.sheet.set_columns(_columns(sheet))
            self.set_headline(
                f"{sheet.title}: {counted(len(sheet.x), 'run')} for {counted(len(sheet.factors), 'factor')}.",
                "Save the sheet, make the runs in its order, fill in the results and load it.",
            )
        if sheet:
            self.suits.setText(" ".join([KINDS[sheet.made_from.kind].suits, *sheet.notes]))

    def _edit(self, description: str, **changes: Any) -> None:
        if (design := replace(self._design, **changes)) != self._design:
            self.session.edit(description, screening=replace(self.session.study.screening, design=design))

    def _reset_runs(self) -> None:
        self._edit("Change runs", runs=None)

    def _set_factors(self, factors: tuple[FactorRow, ...]) -> None:
        any_size = self._design.kind in ("latin-hypercube", "sobol")
        self._edit("Change factors", factors=factors, runs=self._design.runs if any_size else None)

    def _set_responses(self) -> None:
        self.responses.setModified(False)
        names = tuple(name.strip() for name in self.responses.text().split(";") if name.strip())
        self._edit("Change responses", responses=names)

    def _use_template(self) -> None:
        finish_typing()
        self._edit("Use template", factors=VIBRATING_SCREEN.factors, responses=VIBRATING_SCREEN.responses, runs=None)

    def _open_list(self) -> None:
        if path := ask_open(self, "Open a list of factors", TABLES_TO_OPEN):
            self.run("design.list", lambda _: read_factor_list(path), self._take_list, "Reading…")

    def _take_list(self, listed: FactorList) -> None:
        self._set_factors(listed.factors)
        self._notation = listed.notation
        self.messages.set("design.list", listed.note, "info")

    def _save(self) -> None:
        finish_typing()
        design, sheet, notation = self._design, self._sheet, self._notation
        if path := ask_save(self, "Save the run sheet", "run sheet.xlsx", TABLES_TO_SAVE):
            self.run_saving(
                "design.save", path, lambda _: write_run_sheet(sheet or make_run_sheet(design), path, notation)
            )

    def _load_results(self) -> None:
        if paths := ask_open_many(self, "Load the filled-in run sheet", TABLES_TO_OPEN):
            self.results_chosen.emit(paths)

    def _show_calculators(self) -> None:
        self.calculators = self.calculators or CalculatorDialog(self.session, self)
        self.calculators.show()


def _columns(sheet: RunSheet) -> list[Column]:
    def numbers(header: str, values: np.ndarray) -> Column:
        return Column(header, values, text=lambda run: number_text(values[run]))

    return [
        Column("Run", np.arange(1, len(sheet.x) + 1)),
        *(
            Column(factor.header, factor.cells(values)) if factor.categories else numbers(factor.header, values)
            for factor, values in zip(sheet.factors, sheet.x.T, strict=True)
        ),
    ]
