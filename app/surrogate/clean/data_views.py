"""The Clean page's charts. All of them pick rows."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QWidget

from app.plots.chart import Drawing
from app.plots.view import ChartView
from app.surrogate.clean.charts import box_plots, correlation_map, histograms, scatter_plots
from app.widgets.controls import Choice
from app.widgets.layout import column, flow, panel, row
from core.arrays import Bools
from core.tables.cleaning.outliers import most_correlated
from core.tables.cleaning.review import Review

BOXES, HISTOGRAMS, SCATTER, CORRELATIONS = range(4)
CHOICE_WIDTH = 170
MOST_CORRELATED = 8
"""Of more than twice as many columns, the names would not fit, so the map starts with those that matter."""
MOST_VALUES_DRAWN = 600_000
"""The columns of a larger table are shown a few at a time."""


class DataViews(QWidget):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._review: Review | None = None
        self._flagged: Bools = np.zeros((0, 0), bool)
        self.tabs = QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        for name in ("Box plots", "Histograms", "Scatter", "Correlations"):
            self.tabs.addTab(name)
        self.tabs.currentChanged.connect(self._draw)
        self.up, self.across = (Choice(on_change=lambda _: self._draw()) for _ in range(2))
        for choice, name in ((self.up, "Vertical axis"), (self.across, "Horizontal axis")):
            choice.setAccessibleName(name)
            choice.setMaximumWidth(CHOICE_WIDTH)
        self.axes = panel(row(self.up, "against", self.across))
        self.part = Choice(on_change=lambda _: self._draw())
        self.part.setAccessibleName("Columns shown")
        self.reach = Choice({True: f"{MOST_CORRELATED} most correlated", False: "all columns"}, lambda _: self._draw())
        self.reach.setAccessibleName("Columns shown")
        self.view = ChartView()
        self.view.selected.connect(self.selected)
        self.view.clicked.connect(self._open_pair)
        layout = column(flow(self.tabs, None, self.axes, self.part, self.reach), self.view)
        layout.setSpacing(4)
        self.setLayout(layout)

    def show_review(self, review: Review, flags: Bools) -> None:
        old, self._review, self._flagged = self._review, review, flags
        dataset = review.dataset
        if not old or (old.dataset.inputs, old.dataset.target) != (dataset.inputs, dataset.target):
            names = {index: variable.name for index, (variable, _) in enumerate(dataset.columns)}
            self.up.set_options(names)
            self.up.set_value(len(dataset.inputs))
            self.across.set_options({None: "all others"} | names)
            self.across.set_value(None)
        order = (len(dataset.inputs), *range(len(dataset.inputs)))
        size = max(3, MOST_VALUES_DRAWN // len(dataset.y))
        parts = {start: order[start : start + size] for start in range(0, len(order), size)}
        self.part.set_options({part: f"columns {start + 1}–{start + len(part)}" for start, part in parts.items()})
        self._draw()

    def _draw(self) -> None:
        self.axes.setVisible(self.tabs.currentIndex() == SCATTER)
        self.part.setVisible(self.part.count() > 1 and self.tabs.currentIndex() != CORRELATIONS)
        self.reach.setVisible(self._is_wide and self.tabs.currentIndex() == CORRELATIONS)
        if self._review:
            self.view.show_chart(self._drawing(self._review))

    def _drawing(self, review: Review) -> Drawing:
        tab, dataset = self.tabs.currentIndex(), review.dataset
        if tab == BOXES:
            return box_plots(dataset, self._flagged, self.part.value())
        if tab == HISTOGRAMS:
            return histograms(dataset, self.part.value())
        if tab == SCATTER:
            up, across = self.up.value(), self.across.value()
            others = [index for index in self.part.value() if index != up] or [up]
            return scatter_plots(dataset, self._flagged, others if across is None else [across], up)
        return correlation_map(dataset, review.correlations, self._correlated(review))

    @property
    def _is_wide(self) -> bool:
        return bool(self._review and len(self._review.correlations) > 2 * MOST_CORRELATED)

    def _correlated(self, review: Review) -> list[int]:
        count = MOST_CORRELATED if self._is_wide and self.reach.value() else len(review.correlations)
        return most_correlated(review.correlations, count)

    def _open_pair(self, _: int, x: float, y: float) -> None:
        if not self._review or self.tabs.currentIndex() != CORRELATIONS:
            return
        numeric = [index for index, (variable, _) in enumerate(self._review.dataset.columns) if not variable.categories]
        numeric = [numeric[place] for place in self._correlated(self._review)]
        if all(0 <= round(place) < len(numeric) for place in (x, y)):
            self.across.set_value(numeric[round(x)])
            self.up.set_value(numeric[round(y)])
            self.tabs.setCurrentIndex(SCATTER)
