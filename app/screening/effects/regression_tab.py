"""The equation first, and then its coefficients, its terms and its residuals."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from PySide6.QtWidgets import QApplication, QWidget

from app.plots.view import ChartView
from app.screening.effects.regression_charts import coefficient_chart, half_normal_chart, residual_grid
from app.widgets.controls import Choice, button, check_box
from app.widgets.layout import Scrolled, Tabs, clear, column, form, padded, panel, row
from app.widgets.page import Page
from app.widgets.table import ViewColumn
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.by_hand import Offer, checked_terms, offers, stored_terms
from core.experiments.analysis.effects import Effects
from core.experiments.analysis.regression import Regression, regress
from core.experiments.analysis.tabulation import p_text
from core.models.regression.choice import RegressionChoice
from core.models.regression.products import Shape, usual_products
from core.study.regressions import choice_in_use, choice_in_view, using
from core.tabulation import Tabulation

JOB = "effects.regression"
CHOSEN, BY_HAND = "chosen", "by hand"
WAYS = {
    CHOSEN: "Chosen from the data",
    "linear": "Straight lines",
    "interactions": "Lines and interactions",
    "quadratic": "Full quadratic",
    BY_HAND: "By hand",
}
EQUATION, COEFFICIENTS, TERMS, TESTS, RESIDUALS, HALF_NORMAL = range(6)
CHART_HEIGHT = 230
USE_TIP = "Predict, optimise and export with this equation."


class RegressionTab(QWidget):
    """It works only while it is in view. `on_result` is called when `regression` changes."""

    def __init__(self, page: Page, on_result: Callable[[], None]) -> None:
        super().__init__()
        self.page, self.session, self._on_result = page, page.session, on_result
        self.regression: Regression | None = None
        self.cautions: list[str] = []
        self._effects: Effects | None = None
        self._asked: tuple[Effects, RegressionChoice] | None = None
        self._offers: list[Offer] = []
        self.way = Choice(WAYS, self._choose_way)
        self.log = check_box("Fit the logarithm", lambda log: self._change("Change the regression's scale", log=log))
        self.use = button("Use this model", self._use, tip=USE_TIP)
        self.in_use = Label("This equation is the model in use.", "muted", wrap=False)
        self.units = Choice({False: "In real units", True: "In coded units"}, lambda _: self._show_equation())
        self.units.setAccessibleName("Units of the equation")
        self.copy = button("Copy", self._copy, "link")
        self.equation, self.legend, self._figures = Label(role="heading"), Label(role="muted"), column()
        self.coefficients, self.terms, self.tests = (ResultTable() for _ in range(3))
        self.terms.table.keeps_order = True
        self.terms.table.edited.connect(self._tick)
        self.sizes, self.residuals, self.half_normal = (ChartView() for _ in range(3))
        self.sizes.setMinimumHeight(CHART_HEIGHT)
        self.so_far = Label()
        self.residuals.selected.connect(self.residuals.highlight)
        words = column(row(self.units, self.copy, None), self.equation, self.legend, self.sizes, None)
        words.setStretch(3, 100)
        choosing = row(self.terms, Scrolled(column(self.so_far, None)))
        choosing.setStretch(0, 1)
        choosing.setStretch(1, 1)
        front = row(words, self._figures)
        front.setStretch(0, 1)
        front.setSpacing(32)
        self.views = Tabs()
        views: dict[str, QWidget] = {
            "Equation": Scrolled(front),
            "Coefficients": self.coefficients,
            "Choose terms": panel(choosing),
            "Tests": self.tests,
            "Residuals": self.residuals,
            "Half-normal plot": self.half_normal,
        }
        for name, view in views.items():
            self.views.addTab(padded(column(view)), name)
        self.views.setTabVisible(HALF_NORMAL, False)
        layout = column(row("Terms", self.way, self.log, None, self.in_use, self.use), self.views)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def follow(self, effects: Effects | None) -> None:
        """None while it is out of view, or there is nothing to show."""
        self._effects = effects
        if effects is None:
            if self.session.jobs.running(JOB) or self.regression is None:
                self.session.jobs.drop(JOB)
                self._asked = None
            self.page.messages.clear(JOB)
            return
        choice = self._choice
        self.log.setChecked(choice.log)
        self.log.setEnabled(choice.log or bool(effects.y.min() > 0))
        self.way.set_value(self._way_of(effects, choice))
        used = choice == choice_in_use(self.session.modelling, effects.target.header)
        self.in_use.setVisible(used)
        self.use.setVisible(not used)
        if (effects, choice) != self._asked:
            # Disabling the list of terms at each tick would take the keyboard's focus from it.
            if self.regression and self.regression.effects is not effects:
                self._show(None)
            self._asked = effects, choice
            self.use.setEnabled(False)

            def work(_: object) -> tuple[Regression, list[Offer], list[str]]:
                regression = regress(effects, choice)
                return regression, offers(regression), review.cautions(regression)

            self.page.run(JOB, work, self._show, "Working out the regression…", cancelled=self._stop, failed=self._stop)

    @property
    def _choice(self) -> RegressionChoice:
        assert self._effects
        return choice_in_view(self.session.study.experiment, self._effects.target.header)

    def _way_of(self, effects: Effects, choice: RegressionChoice) -> str:
        if choice.terms is None:
            return CHOSEN
        layout = effects.runs.layout
        shapes = sorted(get_args(Shape), key=lambda shape: shape != self.way.value())
        same = (s for s in shapes if stored_terms(layout, usual_products(layout.settings, s)) == choice.terms)
        return BY_HAND if self.way.value() == BY_HAND else next(same, BY_HAND)

    def _stop(self, _: object) -> None:
        self._show(None)
        self.views.setCurrentIndex(EQUATION)

    def _show(self, found: tuple[Regression, list[Offer], list[str]] | None) -> None:
        self.regression, self._offers, self.cautions = found or (None, [], [])
        self.views.setEnabled(bool(found))
        self._show_equation()
        if regression := self.regression:
            self.use.setEnabled(regression.unseen is not None)
            self.coefficients.show_result(review.coefficient_table(regression))
            self.tests.show_result(review.variance_table(regression))
            legend = "Tick the terms that you want. The p of a term that is out is as if it alone were added."
            lines = [(offer.name, offer.p) for offer in self._offers]
            ticks = ViewColumn("In", [offer.is_in for offer in self._offers], editable=True)
            self.terms.show_result(Tabulation("Terms", legend, ("Term", "p"), lines, formats={"p": p_text}), [ticks])
            self.views.setTabVisible(RESIDUALS, bool(regression.residuals))
            self.views.setTabVisible(HALF_NORMAL, bool(regression.half_normal))
            residuals, plot = regression.residuals, regression.half_normal
            self.residuals.show_chart(residual_grid(regression, residuals) if residuals else None)
            self.half_normal.show_chart(half_normal_chart(regression, plot) if plot else None)
            if not (settings := self.session.screening.effects).regression_seen:
                self.session.store_screening(effects=replace(settings, regression_seen=True))
        self._on_result()

    def _show_equation(self) -> None:
        regression, coded = self.regression, self.units.value()
        clear(self._figures)
        self.equation.setText(_by_terms(regression.equation(coded)) if regression else "")
        self.so_far.setText(self.equation.text())
        self.sizes.show_chart(chart := coefficient_chart(regression) if regression else None)
        self.sizes.setVisible(bool(chart))
        self.legend.setText("")
        if regression:
            units = review.coded_units(regression) if coded else review.real_units(regression)
            self.legend.setText(f"{units} {review.method(regression)}".strip())
            figures = review.fit_figures(regression)
            self._figures.addLayout(form(*((name, Label(value, wrap=False)) for name, value in figures)))
            self._figures.addStretch(1)

    def _copy(self) -> None:
        if self.regression:
            QApplication.clipboard().setText(self.regression.equation(self.units.value()))

    def _change(self, description: str, **fields: Any) -> None:
        assert self._effects
        settings = self.session.screening.effects
        choices = settings.regressions | {self._effects.target.header: replace(self._choice, **fields)}
        self.session.edit_screening(description, effects=replace(settings, regressions=choices))

    def _choose_way(self, way: str) -> None:
        assert self._effects
        layout, terms = self._effects.runs.layout, None
        if way == BY_HAND:
            terms = self._ticked()
            self.views.setCurrentIndex(TERMS)
        elif shape := next((shape for shape in get_args(Shape) if shape == way), None):
            try:
                terms = checked_terms(layout, usual_products(layout.settings, shape))
            except InputError as error:
                self.page.messages.set(JOB, str(error))
                self.way.set_value(self._way_of(self._effects, self._choice))
                return
        self._change("Change the terms", terms=terms)

    def _ticked(self) -> tuple[tuple[str, ...], ...]:
        return tuple(offer.headers for offer in self._offers if offer.is_in is not False)

    def _tick(self, line: int, _: int, is_in: object) -> None:
        if isinstance(is_in, bool):
            self._offers[line] = replace(self._offers[line], is_in=is_in)
            self._change("Change the terms", terms=self._ticked())

    def _use(self) -> None:
        assert self._effects
        modelling = using(self.session.modelling, self._effects.target.header, self._choice)
        self.session.edit("Use the regression", modelling=modelling)


def _by_terms(equation: str) -> str:
    """Lines break only before a sign."""
    return re.sub(r" (?![+−] )", "\N{NO-BREAK SPACE}", equation)
