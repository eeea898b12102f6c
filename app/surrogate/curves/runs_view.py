"""The runs' own curves, on one chart."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.plots.view import ChartView
from app.surrogate.curves.charts import runs_chart
from app.widgets.controls import Choice
from app.widgets.layout import column, row
from core.tables.curve_column import CurveColumn


class RunsView(QWidget):
    """It draws only while it is in view."""

    picked = Signal(int)
    """The row whose curve is nearest to a click."""

    def __init__(self) -> None:
        super().__init__()
        self.choice, self.view = Choice(on_change=lambda _: self._draw()), ChartView()
        self.choice.setAccessibleName("Curve")
        self.view.clicked.connect(self._pick)
        self.setLayout(column(row(self.choice, None), self.view))
        self._shown: tuple[tuple[CurveColumn, ...], frozenset[int], frozenset[int]] = (), frozenset(), frozenset()

    @property
    def curve(self) -> CurveColumn | None:
        return next((each for each in self._shown[0] if each.header == self.choice.value()), None)

    def show_curves(
        self, curves: tuple[CurveColumn, ...], selected: Collection[int] = (), excluded: Collection[int] = ()
    ) -> None:
        if (wanted := (curves, frozenset(selected), frozenset(excluded))) == self._shown:
            return
        if [each.header for each in curves] != [each.header for each in self._shown[0]]:
            self.choice.set_options({each.header: each.target.label for each in curves})
            self.choice.setVisible(len(curves) > 1)
        self._shown = wanted
        self._draw()

    def showEvent(self, _: object) -> None:
        self._draw()

    def _draw(self) -> None:
        if self.isVisible():
            self.view.show_chart(runs_chart(self.curve, *self._shown[1:]) if self.curve else None)

    def _pick(self, _: int, x: float, y: float) -> None:
        if self.curve and len(self.curve.x):
            self.picked.emit(self.curve.nearest_row(x, y))
