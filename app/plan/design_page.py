"""The kind of design, and the run sheet."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.plan.page import PlanPage
from app.shell.routing import TABLES_TO_SAVE
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button, check_box, finish_typing
from app.widgets.dialogs import ask_save
from app.widgets.layout import Card, Tabs, column, flow, padded
from app.widgets.messages import Messages
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label, tooltip
from core.experiments.design.earlier import earlier_runs
from core.experiments.design.layouts import MOST_SHEET_RUNS
from core.experiments.design.optimal.budget import MOST_RUNS
from core.experiments.design.optimal.wording import budget_table, findings, power_table
from core.experiments.design.run_sheet import (
    KINDS,
    current_sheet,
    make_run_sheet,
    run_columns,
    size_text,
    write_run_sheet,
)
from core.experiments.design.sheet_rules import constraints_to_keep
from core.experiments.plan import Assessment, DesignSettings, EarlierRuns, Kind, Model, RunSheet
from core.numbers import counted
from core.tables.cells import number_text
from core.workers.tasks import Runner

JOB = "design.sheet"
MODELS: dict[Model | None, str] = {
    None: "As much as the runs can show",
    "linear": "Main effects",
    "interactions": "Main effects and interactions",
    "quadratic": "Curves and interactions",
}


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
        self.model = Choice(MODELS, lambda model: self._edit("Change the model", model=model))
        self.blocks = WholeNumber(1, MOST_RUNS // 2, lambda count: self._regroup("Change blocks", count, None))
        self.plots = WholeNumber(
            1, MOST_RUNS, lambda count: self._regroup("Change whole plots", self._design.blocks, count), " whole plots"
        )
        self.adding = check_box("Add to the table's runs", self._set_adding, "Plan the runs that complete them best")
        named = {
            "Kind of design": self.kind,
            "Size": self.sizes,
            "Runs": self.runs,
            "Repeats": self.replicates,
            "Blocks: the days or lots that the runs are spread over": self.blocks,
            "Whole plots: how often the hard-to-change factors are set": self.plots,
            "What the runs must show": self.model,
        }
        for name, widget in named.items():
            widget.setAccessibleName(name)
            widget.setToolTip(tooltip(name))
        self.suits = Label(role="muted")
        self.problems = Messages()
        self.sheet = DataTable()
        self.sheet.setAccessibleName("Run sheet")
        self.findings, self.powers, self.budgets, self.tabs = Label(), ResultTable(), ResultTable(), Tabs()
        self.tabs.setTabBarAutoHide(True)
        self.tabs.addTab(padded(column(self.sheet)), "Runs")
        self._details = {
            "Power and confounding": padded(column(self.powers)),
            "More runs": padded(column(self.budgets)),
        }
        self.shuffle_button = button("Shuffle", lambda: self._edit("Shuffle runs", seed=self._design.seed + 1))
        self.save_button = button("Save run sheet…", self._save)
        return Card(
            "",
            flow(*named.values(), self.adding, None, self.shuffle_button, self.save_button),
            self.findings,
            self.suits,
            self.problems,
            self.tabs,
        )

    @property
    def _sheet(self) -> RunSheet | None:
        return current_sheet(self._design, self.session.planning.sheet)

    def refresh(self) -> None:
        design, sheet = self._design, self._sheet
        self.kind.set_value(design.kind)
        self.replicates.set_value(design.replicates)
        if self._shown is None:
            self.suits.show_text(KINDS[design.kind].suits)
        self._show_problem_stated(design)
        for widget in (self.save_button, self.shuffle_button, self.tabs, self.findings):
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
                partial(_make, design),
                lambda made: self.session.store(planning=replace(self.session.planning, sheet=made)),
                "Laying out the runs…",
                cancelled=lambda _: self._show_problem("Stopped. Change a setting to lay out the runs."),
                failed=self._show_problem,
            )

    def _show_problem_stated(self, design: DesignSettings) -> None:
        optimal = design.kind == "optimal"
        self.replicates.setVisible(not optimal or design.replicates > 1)
        self.model.setVisible(optimal)
        self.model.set_value(design.model)
        self.blocks.setVisible(optimal)
        self.blocks.set_value(design.blocks)
        if (suffix := " block" if design.blocks == 1 else " blocks") != self.blocks.suffix():
            self.blocks.setSuffix(suffix)
        self.plots.setVisible(optimal and any(factor.hard for factor in design.factors))
        self.plots.set_value(design.whole_plots or self.plots.value())
        self.adding.setVisible(optimal and bool(self.session.modelling.table or design.earlier))
        self.adding.setChecked(design.earlier is not None)

    def _show_problem(self, text: str) -> None:
        self.messages.clear(JOB)
        self.problems.clear()
        self._show_sheet(None)
        actions = [("Reset runs", self._reset_runs)] if self._design.runs or self._design.whole_plots else []
        actions.append(("Change the factors", lambda: self.session.place_requested.emit("plan", "Factors")))
        self.problems.set("sheet", text, "warning", *actions)

    def _show_sheet(self, sheet: RunSheet | None) -> None:
        self.sizes.setVisible(bool(sheet and sheet.sizes))
        self.runs.setVisible(not sheet.sizes if sheet else self._design.kind == "optimal")
        if sheet is None or sheet is not self._shown:
            self._show_assessment(sheet.assessment if sheet else None)
        if sheet is None:
            self._shown = None
            self.runs.set_value(self._design.runs or self.runs.value())
            self.sheet.set_columns([])
            self.set_headline("There is no run sheet yet.")
        elif sheet is not self._shown:
            self._shown = sheet
            distinct = len(sheet.x) // sheet.made_from.replicates
            self.sizes.set_options({size: counted(size, "run") for size in sheet.sizes})
            self.sizes.set_value(distinct)
            self.runs.set_value(distinct)
            self.plots.set_value(1 if sheet.whole_plots is None else int(sheet.whole_plots.max()))
            breaking, marked = set(sheet.breaking), CellStyle(background="warning_tint", tip="Breaks a constraint")
            self.sheet.set_columns(_columns(sheet), lambda run, _: marked if run in breaking else None)
            self.set_headline(
                f"{sheet.title}: {size_text(sheet)} for {counted(len(sheet.factors), 'factor')}.",
                "Make the runs in this order. Type their results in the next step, or save the sheet for Excel.",
            )
        if sheet:
            notes = list(sheet.notes)
            if sheet.breaking:
                keeping = "Take an optimal design", lambda: self._set_kind("optimal")
                self.problems.set("constraints", notes.pop(0), "warning", keeping)
            if assessment := sheet.assessment:
                runs = assessment.runs_for_all
                more = [(f"Take {runs} runs", lambda: self._edit("Change runs", runs=runs))] if runs else []
                self.problems.set("budget", assessment.shortfall, "info", *more)
            self.suits.show_text(
                " ".join(notes if assessment and notes else [KINDS[sheet.made_from.kind].suits, *notes])
            )

    def _show_assessment(self, assessment: Assessment | None) -> None:
        self.findings.show_text("\n".join(findings(assessment)) if assessment else "")
        for title, tab in self._details.items():
            if not assessment:
                self.tabs.removeTab(self.tabs.indexOf(tab))
            elif self.tabs.indexOf(tab) < 0:
                self.tabs.addTab(tab, title)
        if assessment:
            self.powers.show_result(power_table(assessment))
            self.budgets.show_result(budget_table(assessment))

    def _regroup(self, description: str, blocks: int, plots: int | None) -> None:
        self._edit(description, blocks=blocks, whole_plots=plots)

    def _set_adding(self, adding: bool) -> None:
        table, choices = self.session.modelling.table, self.session.modelling.choices

        def add_to(earlier: EarlierRuns | None) -> None:
            design = self._design
            kept = design.constraints or (constraints_to_keep(table, design.factors) if earlier and table else ())
            self._edit(
                "Change the runs to add to", earlier=earlier, constraints=kept, runs=None, blocks=1, whole_plots=None
            )

        if adding and table:
            unticked = partial(self.adding.setChecked, False)
            self.run("design.earlier", lambda _: earlier_runs(table, choices), add_to, failed=lambda _: unticked())
        else:
            add_to(None)

    def _set_kind(self, kind: Kind) -> None:
        self._edit("Change design", kind=kind, runs=None)

    def _reset_runs(self) -> None:
        self._edit("Change runs", runs=None, whole_plots=None)

    def _save(self) -> None:
        finish_typing()
        design, sheet = self._design, self._sheet
        if path := ask_save(self, "Save the run sheet", "run sheet.xlsx", TABLES_TO_SAVE):
            self.run_saving(
                "design.save",
                path,
                lambda runner: write_run_sheet(sheet or _make(design, runner), path, design.notation),
            )


def _make(design: DesignSettings, runner: Runner) -> RunSheet:
    """A search goes to a worker, which can be stopped. A classical design need not wait for one."""
    return runner.call(make_run_sheet, design) if design.kind == "optimal" else make_run_sheet(design)


def _columns(sheet: RunSheet) -> list[ViewColumn]:
    def shown(header: str, values: np.ndarray) -> ViewColumn:
        if values.dtype.kind != "f":
            return ViewColumn(header, values if values.dtype.kind == "i" else values.tolist())
        return ViewColumn(header, values, text=lambda run: number_text(values[run]))

    return [shown(header, np.array(cells)) for header, cells in run_columns(sheet).items()]
