"""What to vary, and what to measure."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit

from app.plan.calculators import CalculatorDialog
from app.plan.factor_table import FactorTable
from app.plan.page import PlanPage
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.widgets.controls import button, finish_typing
from app.widgets.dialogs import ask_open
from app.widgets.layout import Card, form, row
from app.widgets.messages import Messages
from app.widgets.text import Label, tooltip
from core.errors import InputError
from core.experiments.described import with_changed_scales
from core.experiments.design.constrained import allowed_region, with_mixture_sum
from core.experiments.design.earlier import factors_of
from core.experiments.design.factor_list import FactorList, read_factor_list
from core.experiments.design.factors import parse_factors
from core.experiments.design.sheet_rules import rules_on
from core.experiments.design.templates import VIBRATING_SCREEN
from core.experiments.plan import DesignSettings, FactorRow
from core.numbers import counted
from core.optimisation.problem.constraints import split_constraints

UNNAMED = DesignSettings().responses
HINT = (
    "Levels: how many from low to high, or a list such as 2; 4; 8 or steel; rubber. "
    "Tick Log for a range that spans decades."
)


class FactorsPage(PlanPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.calculators: CalculatorDialog | None = None
        self.body.addWidget(self._factors_card())

    def _factors_card(self) -> Card:
        self.factors = FactorTable()
        self.factors.factors_edited.connect(lambda: self._set_factors(self.factors.factors))
        self.responses = QLineEdit(placeholderText="For example: efficiency [%]; time [s]")
        self.responses.setToolTip(tooltip("What you will measure in each run, with a semicolon between."))
        self.responses.editingFinished.connect(self._set_responses)
        self.constraints = QLineEdit(placeholderText="None. For example: amplitude * frequency^2 <= 1700; a + b <= 100")
        self.constraints.setToolTip(tooltip("Formulae that every run must keep, with a semicolon between."))
        self.constraints.editingFinished.connect(self._set_constraints)
        self.problems = Messages()
        self.template_button = button("Vibrating screen", self._use_template, tip="Start from seven typical factors")
        self.list_button = button("Open list…", self._open_list, tip="A table of name, low, high and levels")
        self.table_button = button("From the table", self._take_inputs, tip="The inputs of the table in view")
        self.remove_button = button("Remove", self.factors.remove_selected, tip="Remove the selected factors")
        self.calculators_button = button(
            "Calculators…", self._show_calculators, tip="Screening efficiency, screening time and throw"
        )
        return Card(
            "",
            row(
                self.template_button,
                self.list_button,
                self.table_button,
                self.remove_button,
                None,
                self.calculators_button,
            ),
            self.factors,
            self.problems,
            Label(HINT, "muted"),
            form(("Constraints", self.constraints), ("What to measure", self.responses)),
        )

    def refresh(self) -> None:
        design = self._design
        self.factors.show_factors(design.factors)
        if not self.responses.isModified():
            self.responses.setText("" if design.responses == UNNAMED else "; ".join(design.responses))
        if not self.constraints.isModified():
            self.constraints.setText("; ".join(design.constraints))
        self.table_button.setVisible(bool(self.session.modelling.table and self.session.modelling.choices.inputs))
        self.remove_button.setEnabled(bool(design.factors))
        self.problems.set("factors", self._problem(), "warning")
        if design.factors:
            measured = counted(len(design.responses), "result")
            self.set_headline(
                f"{counted(len(design.factors), 'factor')} to vary, and {measured} to measure.",
                "The design, the models, the optimiser and the charts all follow this description.",
            )
        else:
            self.set_headline(
                "List the settings that you can vary.",
                "Type or paste them, or start from the vibrating screen. If you have results already, drop them here.",
            )

    def _problem(self) -> str:
        try:
            if self._design.factors:
                factors = parse_factors(self._design.factors)
                allowed_region(factors, with_mixture_sum(factors, self._design.constraints))
        except InputError as problem:
            return str(problem)
        return ""

    def _set_factors(self, factors: tuple[FactorRow, ...], **changes: Any) -> None:
        before, planning, modelling = self._design, self.session.planning, self.session.modelling
        any_size = before.kind in ("optimal", "latin-hypercube", "sobol")
        design = replace(before, factors=factors, runs=before.runs if any_size else None, **changes)
        if (choices := with_changed_scales(modelling.choices, before, design)) != modelling.choices:
            modelling = replace(modelling, choices=choices)
        self.session.edit("Change factors", planning=replace(planning, design=design), modelling=modelling)

    def _set_constraints(self) -> None:
        self.constraints.setModified(False)
        self._edit("Change constraints", constraints=split_constraints(self.constraints.text()))

    def _set_responses(self) -> None:
        self.responses.setModified(False)
        names = tuple(name.strip() for name in self.responses.text().split(";") if name.strip())
        self._edit("Change responses", responses=names or UNNAMED)

    def _use_template(self) -> None:
        finish_typing()
        self._edit("Use template", factors=VIBRATING_SCREEN.factors, responses=VIBRATING_SCREEN.responses, runs=None)

    def _take_inputs(self) -> None:
        table, choices = self.session.modelling.table, self.session.modelling.choices

        def take(factors: tuple[FactorRow, ...]) -> None:
            kept = self._design.constraints or rules_on(table, choices.inputs).constraints
            self._set_factors(factors, responses=choices.targets, constraints=kept)

        if table:
            self.run("design.list", lambda _: factors_of(table, choices), take, "Reading…")

    def _open_list(self) -> None:
        if path := ask_open(self, "Open a list of factors", TABLES_TO_OPEN):
            self.run("design.list", lambda _: read_factor_list(path), self._take_list, "Reading…")

    def _take_list(self, listed: FactorList) -> None:
        self._set_factors(listed.factors, notation=listed.notation)
        self.messages.set("design.list", listed.note, "info")

    def _show_calculators(self) -> None:
        self.calculators = self.calculators or CalculatorDialog(self.session, self)
        self.calculators.show()
