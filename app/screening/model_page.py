"""A model for each response, with the paper's swarm-tuned SVR among the candidates."""

from dataclasses import replace

from app.plots.chart import Grid
from app.plots.view import ChartView
from app.screening.optimise.charts import convergence_grid
from app.shell.session import Session
from app.surrogate.models.model_list import EffortChoice, ModelList, ValidationSettings
from app.surrogate.results.charts import parity_chart, residual_chart
from app.surrogate.results.fitter import Fitter
from app.surrogate.results.page import ResultsPage
from app.surrogate.slot import Slot
from app.widgets.controls import button
from app.widgets.layout import Card, Tabs, column, padded, panel, row
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from core.study.kernel_comparison import KernelComparison, compare_kernels, current_kernels, kernels_table
from core.study.modelling import Modelling
from core.study.optimising import Optimising
from core.tables.cleaning.findings import unconfirmed_inputs

KERNELS_JOB = "screening.kernels"
KERNELS_OFFER = (
    "GWO-SVR and PSO-SVR are support vector regression, tuned by a grey wolf pack and by a particle swarm. "
    "Compare their four kernels on the same folds, and see how fast each swarm settles."
)


class ModelPage(ResultsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(Fitter.of(Slot(session, "screening")), to_the_end=True)
        self._comparing = ""
        self.parity, self.convergence, self.kernels = ChartView(), ChartView(), ResultTable()
        self.compare = button("Compare the kernels", self._compare_kernels)
        self._offer = panel(column(Label(KERNELS_OFFER), row(self.compare, None), None))
        self.models, self.effort, self.validation = (
            ModelList(self.slot),
            EffortChoice(self.slot),
            ValidationSettings(self.slot),
        )
        self.fit = button("Compare these models", lambda: self.tabs.setCurrentIndex(0), "primary")
        choices = row(self.models, Card("Checking", row("Effort", self.effort, None), self.validation, None, self.fit))
        choices.setStretch(0, 1)
        kernels = row(self._offer, self.kernels, self.convergence)
        kernels.setStretch(1, 5)
        kernels.setStretch(2, 4)
        self.tabs = Tabs()
        self.tabs.addTab(padded(column(self.leaderboard)), "Leaderboard")
        self.tabs.addTab(padded(column(self.parity)), "Predicted against actual")
        self.tabs.addTab(padded(kernels), "Kernels and convergence")
        self._choosing = self.tabs.addTab(padded(choices), "Models to try")
        self.tabs.currentChanged.connect(lambda _: self.refresh())
        self._content = panel(column(row(self.pickers, None), self.tabs))
        self.body.addWidget(self._content)

    def refresh(self) -> None:
        trials = self.slot.modelling
        self._content.setVisible(bool(trials.targets))
        if not trials.targets:
            self.messages.clear()
            self.set_headline(
                "There are no trials to model.", "Optimise also works on the Surrogate workspace's models."
            )
            return
        self.models.refresh()
        self.validation.refresh()
        self.effort.set_value(trials.settings.effort)
        # Each tick would otherwise start the comparison anew.
        if self.tabs.currentIndex() == self._choosing:
            self.set_headline(
                "Choose the models to compare.", "The usual ones and both swarm-tuned SVRs suit most trials."
            )
            return
        super().refresh()
        target, result = self.pickers.target, self.pickers.result
        evaluation = trials.evaluation(target)
        self.parity.show_chart(Grid((parity_chart(evaluation), residual_chart(evaluation)), 2) if evaluation else None)
        self._show_kernels(trials, target)
        optimising = Optimising(self.session.study)
        self.messages.set("enough", "" if optimising.on_surrogate else optimising.reassurances.get(target, ""), "info")
        self.messages.clear("cautions")
        if result and evaluation:
            verdict = result.verdict(evaluation)
            self.set_headline(verdict.accuracy, verdict.evidence)
            self.messages.set(
                "cautions", " ".join([*verdict.cautions, unconfirmed_inputs(trials.choices)]).strip(), "warning"
            )
        elif self.fitter.running:
            self.set_headline("Comparing the models on runs that they have not seen…")
        else:
            self.set_headline(f"There is no model of {target} yet.")

    def _show_kernels(self, trials: Modelling, target: str) -> None:
        if self._comparing != trials.basis:
            self.session.jobs.drop(KERNELS_JOB)
        comparison = current_kernels(self.session.study.screening.kernels, trials, target)
        self._offer.setVisible(comparison is None)
        self.kernels.setVisible(comparison is not None)
        self.convergence.setVisible(comparison is not None)
        if comparison:
            self.kernels.show_result(kernels_table(comparison))
            self.convergence.show_chart(convergence_grid(comparison))

    def _compare_kernels(self) -> None:
        trials, target = self.slot.modelling, self.pickers.target
        self._comparing = trials.basis

        def keep(comparison: KernelComparison) -> None:
            screening = self.session.study.screening
            self.session.store(screening=replace(screening, kernels=screening.kernels | {target: comparison}))

        self.run(KERNELS_JOB, lambda runner: compare_kernels(trials, target, runner), keep, "Comparing the kernels…")
