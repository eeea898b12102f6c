"""The live table: a row for each run, their curves, and the log of the one that is selected."""

import math
import time

from PySide6.QtWidgets import QWidget

from app.campaign.live import View
from app.campaign.log_view import LogView
from app.campaign.page import show_folder
from app.surrogate.curves.runs_view import RunsView
from app.widgets.controls import button
from app.widgets.layout import column, panel, row
from app.widgets.progress import duration
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import ElidedLabel, Label
from core.campaigns.campaign import Parameter, Value
from core.campaigns.progress import Run
from core.study.solver_runs import curve_columns
from core.tables.curve_column import CurveColumn

STATE = 1
COLOURS = {"waiting": "muted", "queued": "muted", "running": "link", "ok": "good", "failed": "error"}
LONGEST_STATE = 40


class RunsTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.runs: tuple[Run, ...] = ()
        self._view: View | None = None
        self.table = DataTable()
        self.table.setAccessibleName("Runs")
        self.table.rows_selected.connect(lambda _: self._show_selected())
        self.log, self.title = LogView(), ElidedLabel(role="heading")
        self.reason = Label()
        self.folder_button = button("Open its folder", self._show_folder, "link")
        self.hide_button = button("Hide", self._hide_log, "link")
        self.detail = panel(column(row(self.title, None, self.folder_button, self.hide_button), self.reason, self.log))
        self.detail.hide()
        self.curves = RunsView()
        self.curves.picked.connect(self._pick)
        self._curves: tuple[CurveColumn, ...] = ()
        self.side = panel(column(self.curves, self.detail))
        self.side.hide()
        layout = row(self.table, self.side)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

    @property
    def selected(self) -> list[Run]:
        return [self.runs[line] for line in self.table.selected_rows()]

    def show_view(self, view: View) -> None:
        old, runs, campaign = self._view, view.snapshot.runs, view.campaign
        self._view = view
        if old and old.campaign is campaign and list(map(id, runs)) == list(map(id, self.runs)):
            self.table.viewport().update()
            return
        selected, self.runs = {run.number for run in self.selected}, runs
        self._curves = tuple(each for each in curve_columns(campaign, dict(enumerate(runs)), {}) if len(each.x))
        numbers = [result for result in campaign.results if not result.is_curve]
        states = [run.status for run in runs]
        seconds = [math.nan if run.seconds is None else run.seconds for run in runs]
        columns = [
            ViewColumn("Run", [run.number for run in runs], tip="Click a run to see its log"),
            ViewColumn("State", states, text=lambda line: _shortened(states[line])),
            *(ViewColumn(r.header, [run.numbers.get(r.name, math.nan) for run in runs]) for r in numbers),
            *(ViewColumn(p.header, [_shown(p, run) for run in runs]) for p in campaign.factors),
            ViewColumn("Time", seconds, text=lambda line: _time(runs[line])),
        ]
        self.table.set_columns(columns, lambda line, at: CellStyle(COLOURS[runs[line].state]) if at == STATE else None)
        if selected:
            self.table.select_rows([line for line, run in enumerate(runs) if run.number in selected], scroll=False)
        self._show_selected()

    def _show_selected(self) -> None:
        run = chosen[0] if len(chosen := self.selected) == 1 else None
        self.detail.setVisible(bool(run))
        self.side.setVisible(bool(run or self._curves))
        self.curves.setVisible(bool(self._curves))
        self.curves.show_curves(self._curves, self.table.selected_rows())
        self.log.show_run(run)
        if run:
            self.title.setText(f"Run {run.number}: {run.state}")
            self.reason.show_text(run.failure)
            self.folder_button.setEnabled(run.state != "waiting")

    def _pick(self, line: int) -> None:
        self.table.select_rows([line])
        self._show_selected()

    def _show_folder(self) -> None:
        for run in self.selected[:1]:
            show_folder(run.folder)

    def _hide_log(self) -> None:
        self.table.clearSelection()


def _shown(parameter: Parameter, run: Run) -> Value | None:
    value = run.values.get(parameter.name)
    return int(value) if parameter.whole and isinstance(value, float) else value


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_STATE else f"{text[: LONGEST_STATE - 1]}…"


def _time(run: Run) -> str:
    seconds = run.seconds if run.started is None else time.monotonic() - run.started
    return "" if seconds is None else duration(seconds)
