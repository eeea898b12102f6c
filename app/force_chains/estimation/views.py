"""The tabs that show an estimate."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.force_chains.estimation import charts
from app.force_chains.estimation.wording import scores_table, variants_table
from app.force_chains.player import Player
from app.plots.chart import Grid
from app.plots.view import ChartView
from app.widgets.controls import Choice, WholeNumber, button
from app.widgets.layout import column, row
from app.widgets.table import DataTable
from app.widgets.tabulated import columns_of
from app.widgets.text import Label
from core.arrays import Floats
from core.contacts.binning import DEGREE_BINS
from core.contacts.estimation.results import Estimate, FeatureStudy, Trial
from core.contacts.estimation.scores import middling_bin
from core.contacts.run import Run

LEAST_CELL_HEIGHT = 130


def fitted(grid: Grid | None) -> Grid | None:
    """A grid's height is the one that it has in the report. In a small window it shrinks rather than scrolls."""
    return grid and replace(grid, cell_height=LEAST_CELL_HEIGHT)


class ChainsView(QWidget):
    """One frame at a time, with a slider. Until there is an estimate, a hint."""

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.hint = Label(hint, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.view, self.player = ChartView(), Player()
        self._shown: tuple[Estimate, Run, Floats | None] | None = None
        self.setLayout(column(self.hint, self.view, self.player))
        self.player.moved.connect(self._draw)

    def show_estimate(self, estimate: Estimate, run: Run, newtons: Floats | None = None) -> None:
        self._shown = estimate, run, newtons
        self._show_hint(False)
        self.player.set_run(run)
        self._draw()

    def clear(self) -> None:
        self._shown = None
        self._show_hint(True)

    def _show_hint(self, shown: bool) -> None:
        self.hint.setVisible(shown)
        self.view.setVisible(not shown)
        self.player.setVisible(not shown)

    def _draw(self) -> None:
        if self._shown:
            estimate, run, newtons = self._shown
            self.view.show_chart(fitted(charts.chains(estimate, run, self.player.index, newtons)))


class ScoresView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self.table = ChartView(), DataTable()
        self.setLayout(column(self.view, self.table))

    def show_trial(self, trial: Trial) -> None:
        self.view.show_chart(charts.r_by_direction(trial))
        self.table.set_columns(columns_of(scores_table(trial)))
        self.table.fit_height()


class BinView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view = ChartView()
        self.number = WholeNumber(0, DEGREE_BINS - 1, self.show_bin, "°")
        self.number.setWrapping(True)
        self.number.setAccessibleName("Direction")
        self._shown: tuple[Estimate, Run] | None = None
        self.setLayout(column(row("The one-degree bin that starts at", self.number, None), self.view))

    def show_estimate(self, estimate: Estimate, run: Run) -> None:
        new = self._shown is None or self._shown[0] is not estimate
        self._shown = estimate, run
        self.show_bin(middling_bin(estimate.check.bin_r) if new and estimate.check else self.number.value())

    def show_bin(self, number: int) -> None:
        self.number.set_value(number)
        if self._shown:
            self.view.show_chart(fitted(charts.one_bin(*self._shown, number)))


class FeatureStudyView(QWidget):
    def __init__(self, start: Callable[[], object]) -> None:
        super().__init__()
        self.view, self.table = ChartView(), DataTable()
        self.start = button("Run the study", start)
        self.about = Label(role="muted")
        self.shows = Choice(
            {"table": "Table", "inputs": "Curves by input", "size": "Curves by amount of data"}, self._draw
        )
        self.shows.setAccessibleName("Show")
        self._study: FeatureStudy | None = None
        top = row(self.about, self.shows, self.start)
        top.setStretch(0, 1)
        layout = column(top, self.table, self.view)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def show_study(self, study: FeatureStudy | None) -> None:
        self._study = study
        about = "Trains the per-bin networks again, on single inputs and on fewer frames, to show what they rely on."
        self.about.setText(" ".join((about, *(study.notes if study else ()))))
        self.start.setVisible(study is None)
        self.shows.setVisible(study is not None)
        if study:
            self.table.set_columns(columns_of(variants_table(study)))
        self._draw(self.shows.value())

    def _draw(self, shows: str) -> None:
        as_table = self._study is not None and shows == "table"
        self.table.setVisible(as_table)
        self.view.setVisible(not as_table)
        self.view.show_chart(charts.cumulative_curves(self._study, shows == "size") if self._study else None)
