"""The screening paper's comparison of kernels for swarm-tuned SVR."""

import numpy as np
from PySide6.QtWidgets import QWidget

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Layer, Line
from app.plots.view import ChartView
from app.widgets.controls import button
from app.widgets.layout import column, panel, row
from app.widgets.page import Page
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from core.study.kernel_comparison import KernelComparison, compare_kernels, current_kernels, kernels_table

JOB = "table.kernels"
OFFER = (
    "GWO-SVR and PSO-SVR are support vector regression, tuned by a grey wolf pack and by a particle swarm. "
    "Compare their four kernels on the same folds, and see how fast each swarm settles."
)


class KernelsTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._session = page, page.session
        self._target = self._comparing = ""
        self.convergence, self.kernels = ChartView(), ResultTable()
        self.compare = button("Compare the kernels", self._compare)
        self._offer = panel(column(Label(OFFER), row(self.compare, None), None))
        layout = row(self._offer, self.kernels, self.convergence)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setStretch(1, 5)
        layout.setStretch(2, 4)
        self.setLayout(layout)

    def show_target(self, target: str) -> None:
        self._target, modelling = target, self._session.modelling
        if self._comparing != modelling.basis:
            self._session.jobs.drop(JOB)
        comparison = current_kernels(self._session.screening.kernels, modelling, target)
        self._offer.setVisible(comparison is None)
        self.kernels.setVisible(comparison is not None)
        self.convergence.setVisible(comparison is not None)
        if comparison:
            self.kernels.show_result(kernels_table(comparison))
            self.convergence.show_chart(convergence_grid(comparison))

    def _compare(self) -> None:
        modelling, target = self._session.modelling, self._target
        self._comparing = modelling.basis

        def keep(comparison: KernelComparison) -> None:
            self._session.store_screening(kernels=self._session.screening.kernels | {target: comparison})

        self._page.run(JOB, lambda runner: compare_kernels(modelling, target, runner), keep, "Comparing the kernels…")


def convergence_grid(comparison: KernelComparison) -> Grid:
    """For each kernel, how each swarm's tuning error falls."""
    lines: dict[str, list[Layer]] = {result.kernel: [] for result in comparison.results}
    for result in comparison.results:
        steps, colour = np.arange(len(result.convergence)), len(lines[result.kernel])
        lines[result.kernel].append(Line(steps, result.convergence, result.swarm.capitalize(), colour))
    axes = Axis("Iteration", counts=True), Axis("RMSE / spread")
    charts = tuple(Chart(*axes, tuple(layers), kernel.capitalize()) for kernel, layers in lines.items())
    return Grid(charts, 2, cell_height=160)
