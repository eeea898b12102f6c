"""What the Cross-validate and Evaluate pages show of a curve."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.plots.chart import Drawing
from app.plots.view import ChartView
from app.surrogate.curves.charts import MOST_RUNS_SHOWN, every_run_grid, examples_grid, shares_chart
from app.widgets.layout import Tabs, column
from app.widgets.text import Label
from core.curves.results import CurveResult
from core.tables.curve_column import CurveColumn

LEFT_OUT = "Each run's curve, as the model predicted it without having seen that run."
EVERY_RUN = f"{LEFT_OUT} The worst come first, up to {MOST_RUNS_SHOWN} of them."
SHARES = "How far the predicted curves move when one input changes and the others stay."


class CurveChart(QWidget):
    """A chart over its caption, which is drawn once it is in view."""

    def __init__(self, draw: Callable[[CurveResult, CurveColumn], Drawing], caption: str) -> None:
        super().__init__()
        self._draw, self.view = draw, ChartView()
        self._wanted: tuple[CurveResult, CurveColumn] | None = None
        self._drawn: tuple[CurveResult, CurveColumn] | None = None
        self.setLayout(layout := column(self.view, Label(caption, "muted")))
        layout.setContentsMargins(0, 8, 0, 0)

    def show_result(self, result: CurveResult, runs: CurveColumn) -> None:
        self._wanted = result, runs
        if self.isVisible() and self._wanted != self._drawn:
            self._drawn = self._wanted
            self.view.show_chart(self._draw(result, runs))

    def showEvent(self, _: object) -> None:
        if self._wanted:
            self.show_result(*self._wanted)


def every_run() -> CurveChart:
    return CurveChart(every_run_grid, EVERY_RUN)


class CurveTabs(Tabs):
    def __init__(self) -> None:
        super().__init__()
        self.accuracy = CurveChart(lambda result, runs: examples_grid(result, runs, 4), LEFT_OUT)
        self.importance = CurveChart(lambda result, _: shares_chart(result), SHARES)
        self.addTab(self.accuracy, "Accuracy")
        self.addTab(self.importance, "What matters")

    def show_result(self, result: CurveResult, runs: CurveColumn) -> None:
        self.setTabVisible(self.indexOf(self.importance), len(result.inputs) > 1)
        for tab in (self.accuracy, self.importance):
            tab.show_result(result, runs)
