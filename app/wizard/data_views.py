"""The Clean page's charts. All of them pick rows."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QWidget

from app.plots.chart import Drawing
from app.plots.data_charts import box_plots, correlation_map, histograms, scatter_plots
from app.plots.view import ChartView
from app.widgets.controls import Choice
from app.widgets.layout import column, panel, row
from core.arrays import Bools
from core.tables.review import Review

BOXES, HISTOGRAMS, SCATTER, CORRELATIONS = range(4)
CHOICE_WIDTH = 170


class DataViews(QWidget):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._review: Review | None = None
        self._flagged: Bools = np.zeros((0, 0), bool)
        self.tabs = QTabBar()
        self.tabs.setDrawBase(False)
        for name in ("Box plots", "Histograms", "Scatter", "Correlations"):
            self.tabs.addTab(name)
        self.tabs.currentChanged.connect(self._draw)
        self.up, self.across = (Choice(on_change=lambda _: self._draw()) for _ in range(2))
        for choice, name in ((self.up, "Vertical axis"), (self.across, "Horizontal axis")):
            choice.setAccessibleName(name)
            choice.setMaximumWidth(CHOICE_WIDTH)
        self.axes = panel(row(self.up, "against", self.across))
        self.view = ChartView()
        self.view.selected.connect(self.selected)
        self.view.clicked.connect(self._open_pair)
        layout = column(row(self.tabs, None, self.axes), self.view)
        layout.setSpacing(4)
        self.setLayout(layout)

    def show_review(self, review: Review, flags: Bools) -> None:
        old, self._review, self._flagged = self._review, review, flags
        dataset = review.dataset
        if not old or (old.dataset.inputs, old.dataset.target) != (dataset.inputs, dataset.target):
            names = {index: variable.name for index, (variable, _) in enumerate(dataset.columns)}
            self.up.set_options(names)
            self.up.set_value(len(dataset.inputs))
            self.across.set_options({None: "all others", **names})
            self.across.set_value(None)
        self._draw()

    def _draw(self) -> None:
        self.axes.setVisible(self.tabs.currentIndex() == SCATTER)
        if self._review:
            self.view.show_chart(self._drawing(self._review))

    def _drawing(self, review: Review) -> Drawing:
        tab, dataset = self.tabs.currentIndex(), review.dataset
        if tab == BOXES:
            return box_plots(dataset, self._flagged)
        if tab == HISTOGRAMS:
            return histograms(dataset)
        if tab == SCATTER:
            return scatter_plots(dataset, self._flagged, self.across.value(), self.up.value())
        return correlation_map(dataset, review.correlations)

    def _open_pair(self, _: int, x: float, y: float) -> None:
        if not self._review or self.tabs.currentIndex() != CORRELATIONS:
            return
        numeric = [index for index, (variable, _) in enumerate(self._review.dataset.columns) if not variable.categories]
        if all(0 <= round(place) < len(numeric) for place in (x, y)):
            self.across.set_value(numeric[round(x)])
            self.up.set_value(numeric[round(y)])
            self.tabs.setCurrentIndex(SCATTER)
