"""Sieve analyses of the runs: their partition curves, and the responses that follow from them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QSplitter, QWidget

from app.plan.partition_charts import partition_chart
from app.plots.view import ChartView
from app.shell.jobs import Job
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.surrogate.cell_editor import Loaded
from app.widgets.controls import button
from app.widgets.dialogs import ask_open_many, resize_within_screen
from app.widgets.headline import Headline
from app.widgets.layout import column, row
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.typed import number_or_none
from core.experiments.sieves.reading import SieveData, merged, read_sieve_data
from core.experiments.sieves.responses import Sieving, sieve_runs, what_was_filled, with_responses
from core.tables.reading.files import file_sources, pasted_source
from core.tables.table import Source
from core.wording import labelled

JOB, MOST_MESSAGES, MOST_MARKED = "plan.sieves", 4, 5
HOW = (
    "Open or paste the analyses of each run's feed, oversize and undersize: as masses, or as per cent passing or "
    "retained. They may be in one table, or in a sheet or a file for each run."
)


class SievesDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget, runs: Callable[[], Loaded | None]) -> None:
        """`runs` gives the table of runs, if there is one."""
        super().__init__(parent)
        self.setWindowTitle("Sieve analyses")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAcceptDrops(True)
        self._session, self._runs, self._data = session, runs, SieveData()
        self._opening: Sequence[Source] = ()
        self.sieving: Sieving | None = None
        self.headline, self.messages = Headline(), Messages()
        self.open_button = button("Open files…", self._choose_files, tip="A run that is opened again is replaced")
        self.paste_button = button("Paste", self._paste, tip="Copy the cells from Excel with their headers")
        self.clear_button = button("Clear", self._clear)
        self.aperture, self.aperture_label = QLineEdit(), Label("Aperture", wrap=False)
        self.aperture.setMaximumWidth(150)
        self.aperture.textEdited.connect(lambda: self._work_out())
        self.results, self.chart, self.split = ResultTable(), ChartView(), QSplitter()
        self.results.table.selectionModel().selectionChanged.connect(self._draw)
        self.split.addWidget(self.results)
        self.split.addWidget(self.chart)
        self.split.setSizes([790, 420])
        self.keep_button = button("Put into the table", self._keep, "primary")
        bar = row(self.open_button, self.paste_button, self.clear_button, None, self.aperture_label, self.aperture)
        buttons = row(None, button("Cancel", self.close), self.keep_button)
        layout = column(self.headline, self.headline.detail, bar, self.messages, self.split, None, buttons)
        layout.setStretch(4, 1000)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self.keep_button.setDefault(True)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        resize_within_screen(self, 1240, 620)
        self.finished.connect(lambda: session.jobs.drop(JOB))

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            kept = self._session.planning.sieving
            self.aperture.setText(f"{kept.aperture:g}" if kept and kept.aperture else "")
            self._show(kept or Sieving(data=SieveData()))
            self._work_out()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    @called_by_qt
    def dropEvent(self, event: QDropEvent) -> None:
        self.open_sources(file_sources([Path(url.toLocalFile()) for url in event.mimeData().urls()]))

    def _choose_files(self) -> None:
        if paths := ask_open_many(self, "Open sieve analyses", TABLES_TO_OPEN):
            self.open_sources(file_sources(paths))

    def _paste(self) -> None:
        self.open_sources([pasted_source(QGuiApplication.clipboard().text())])

    def open_sources(self, sources: Sequence[Source]) -> None:
        self._opening = sources
        self._work_out()

    def _clear(self) -> None:
        self._data, self._opening = SieveData(), ()
        self._work_out()

    def _work_out(self) -> None:
        runs, text, known, sources = self._runs(), self.aperture.text(), self._data, self._opening

        def work(_: object) -> Sieving:
            data = merged(known, read_sieve_data(sources)) if sources else known
            return sieve_runs(data, runs[0] if runs else None, number_or_none(text, "The aperture"))

        def failed(problem: str) -> None:
            self._opening = ()
            self.messages.set(JOB, problem)
            self.keep_button.setEnabled(bool(sources and self.sieving and self.sieving.runs))

        self.keep_button.setEnabled(False)
        self._session.jobs.start(JOB, work, Job(self._show, failed))

    def _show(self, sieving: Sieving) -> None:
        self.sieving, self._data, self._opening = sieving, sieving.data, ()
        is_empty = not (sieving.runs or sieving.refused)
        self.headline.show_text(*(("Partition curves from sieve analyses", HOW) if is_empty else (sieving.headline,)))
        self.aperture_label.setText(labelled("Aperture", sieving.data.unit))
        self.aperture.setPlaceholderText("from the table" if sieving.aperture_column else "")
        self.messages.clear()
        self.messages.set("problems", _first_few(sieving.problems))
        self.messages.set("notes", _first_few([] if is_empty else sieving.notes), "info")
        self.clear_button.setVisible(not is_empty)
        self.split.setVisible(bool(sieving.runs))
        self.keep_button.setEnabled(bool(sieving.runs))
        self.keep_button.setText("Put into the table" if sieving.is_matched or is_empty else "Keep for the report")
        if sieving.runs:
            self.results.show_result(sieving.tabulation)
            self._draw()

    def _draw(self) -> None:
        if self.sieving and (runs := self.sieving.runs):
            rows = [line for line in self.results.table.selected_rows() if line < len(runs)] or [0]
            self.chart.show_chart(partition_chart(self.sieving, [runs[line] for line in rows[:MOST_MARKED]]))

    def _keep(self) -> None:
        session, sieving, parts = self._session, self.sieving, {}
        assert sieving
        if sieving.is_matched and (runs := self._runs()):
            table, choices, sieving = with_responses(*runs, sieving, session.planning.sieving)
            parts["modelling"] = replace(session.modelling, table=table, choices=choices)
            session.notified.emit(what_was_filled(sieving))
        session.edit("Add sieve analyses", planning=replace(session.planning, sieving=sieving), **parts)
        self.close()


def _first_few(lines: Sequence[str]) -> str:
    more = [f"And {len(lines) - MOST_MESSAGES} more."] * (len(lines) > MOST_MESSAGES)
    return "\n".join([*lines[:MOST_MESSAGES], *more])
