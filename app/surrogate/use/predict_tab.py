"""Predictions for typed rows, a file or pasted rows."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication

from app.shell.routing import TABLES_TO_OPEN, TABLES_TO_SAVE
from app.surrogate.load.reading_options import ReadingOptions
from app.surrogate.row_table import Texts
from app.surrogate.use.tab import PastingTab
from app.widgets import dialogs
from app.widgets.controls import button
from app.widgets.layout import column, row
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.typed import number_or_none
from core.curves.predicting import a_row_a_run, predict_rows, predict_typed
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.numbers import counted
from core.prediction.columns import OUTSIDE, PredictedTable, column_names, inputs_of, useful_digits
from core.prediction.point import Settings, predict_settings, setting_text, settings_of
from core.tables.dataset import Variable
from core.tables.reading.files import TABLE_SUFFIXES, file_sources, pasted_source, read_sources
from core.tables.table import ReadOptions, Source, Table
from core.tables.writing import write_table

JOB = "use.predict"
MOST_COLUMNS_BEFORE_RESULTS = 7
ABOUT_INTERVALS = "Nine new runs in ten should fall between low and high."


class PredictTab(PastingTab):
    opened = Signal(object)
    """The table that was predicted."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.add_button = button("Add row", self._add)
        self.remove_button = button("Remove row", self._remove)
        self.typed_button = button("Back to typed rows", self._forget_file)
        self.file_button = button("Predict a file…", self._choose_file, tip="Columns are matched by name, in any order")
        self.paste_button = button("Paste rows", self.paste, tip="Copy them from Excel with their headers")
        self.save_button = button("Save predictions…", self._save)
        self.options_button = button("Reading options", self._toggle_options, "link")
        self.options = ReadingOptions(self._read_with)
        for widget in (self.typed_button, self.options_button, self.options):
            widget.hide()
        self.messages, self.table = Messages(), DataTable(select_cells=True)
        self.table.setAccessibleName("Predictions")
        self.table.edited.connect(self._change)
        buttons = (self.add_button, self.remove_button, self.typed_button, self.file_button, self.paste_button)
        bar = row(*buttons, self.options_button, None, self.save_button)
        self.setLayout(column(bar, self.options, self.messages, self.table))
        self.setAcceptDrops(True)
        self._sources: Sequence[Source] = ()
        self._file: PredictedTable | None = None
        self._file_models: tuple[Surrogate, ...] = ()

    @property
    def _rows(self) -> list[Settings]:
        """Until the user has typed any, one row with the profiler's settings."""
        return list(self.use.typed_rows) or [settings_of(inputs_of(self.models), self.point)]

    @property
    def _typed_inputs(self) -> list[Variable]:
        return [*inputs_of(self.models), *{curve.along.header: curve.along for curve in self.curves}.values()]

    def _predict_typed(self) -> dict[str, list[Any]]:
        if self.curves:
            return predict_typed(self.surrogates, self.curves, self._rows)
        return predict_settings(self.surrogates, self._rows)

    def refresh(self) -> None:
        if self._file and self._file_models != self.models:
            table, self._file = self._file.table, None
            self._predict(lambda: table)
        for widget in (self.add_button, self.remove_button):
            widget.setVisible(self._file is None)
        self.typed_button.setVisible(self._file is not None)
        self.options_button.setVisible(bool(self._sources))
        if self._file:
            self._show_file(self._file)
        else:
            self._show_typed()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped_tables(event)))

    @called_by_qt
    def dropEvent(self, event: QDropEvent) -> None:
        self._open(file_sources(_dropped_tables(event)))

    def _show_typed(self) -> None:
        columns, inputs = self._predict_typed(), self._typed_inputs
        own = [_typed_column(each, columns.pop(each.header)) for each in inputs]
        self._show(own, columns)
        self.messages.clear("remarks")
        self.page.set_headline("Type settings into the table, or predict a whole file.", ABOUT_INTERVALS)

    def _show_file(self, file: PredictedTable) -> None:
        own = [
            ViewColumn(header, each.numbers if each.kind == "number" else Texts(each), text=each.text)
            for header, each in zip(file.own_headers, file.table.columns, strict=True)
        ]
        self._show(own, file.columns)
        self.messages.set("remarks", " ".join(file.remarks()), "warning")
        self.page.set_headline(
            f"Predicted {counted(file.table.row_count, 'row')} of {file.table.name}.", ABOUT_INTERVALS
        )

    def _show(self, own: list[ViewColumn], predicted: dict[str, Any]) -> None:
        outside = np.asarray(predicted[OUTSIDE])
        digits = useful_digits(
            [m for m in self.models if column_names(m.target, self.models)[0] in predicted], predicted
        )
        results = [ViewColumn(name, np.asarray(predicted[name]), count) for name, count in digits.items()]
        results.append(ViewColumn(OUTSIDE, np.where(outside, "yes", "no")))
        columns = own + results if len(own) <= max(MOST_COLUMNS_BEFORE_RESULTS, len(results)) else results + own

        def style(line: int, place: int) -> CellStyle | None:
            if columns[place] not in results:
                return None
            bold = columns[place].header.endswith(" predicted")
            return CellStyle("warning", "warning_tint", bold) if outside[line] else CellStyle("", "subtle", bold)

        self.table.set_columns(columns, style, np.arange(len(outside)) + 1)

    def _change(self, line: int, place: int, text: str) -> None:
        variable = {each.header: each for each in self._typed_inputs}[self.table.source.columns[place].header]
        try:
            value = text if variable.categories else number_or_none(text, variable.name)
        except InputError as error:
            self.messages.set(JOB, str(error))
            return
        self.messages.clear(JOB)
        if value is not None:
            rows = self._rows
            rows[line] = rows[line] | {variable.header: value}
            self.edit("Change a row to predict", typed_rows=tuple(rows))

    def _add(self) -> None:
        self.edit("Add a row to predict", typed_rows=(*self._rows, self._rows[-1]))

    def _remove(self) -> None:
        gone = self.table.selected_rows() or [len(self._rows) - 1]
        self.edit(
            "Remove rows to predict", typed_rows=tuple(r for line, r in enumerate(self._rows) if line not in gone)
        )

    def _choose_file(self) -> None:
        if path := dialogs.ask_open(self, "Rows to predict", TABLES_TO_OPEN):
            self._open(file_sources([path]))

    def paste(self) -> None:
        self._open([pasted_source(QGuiApplication.clipboard().text())])

    def _open(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self.options.hide()
        self._read_with(ReadOptions())

    def _read_with(self, options: ReadOptions) -> None:
        sources = self._sources
        self.options.show_options(options, ReadOptions())
        self._predict(lambda: read_sources(sources, options))

    def _toggle_options(self) -> None:
        self.options.setVisible(not self.options.isVisible())

    def _predict(self, read: Callable[[], Table]) -> None:
        surrogates, curves, models = self.surrogates, self.curves, self.models

        def done(result: PredictedTable) -> None:
            self._file, self._file_models = result, models
            self.options.show_options(result.table.options, result.table.detected)
            if surrogates:
                self.opened.emit(a_row_a_run(result.table, curves))
            self.page.refresh()

        def failed(_: str) -> None:
            self._file = None
            self.options.show()
            self.page.refresh()

        self.messages.clear()
        self.page.run(
            JOB,
            lambda runner: runner.call(predict_rows, surrogates, curves, read()),
            done,
            "Predicting…",
            failed=failed,
        )

    def _forget_file(self) -> None:
        self._file, self._sources = None, ()
        self.options.hide()
        self.refresh()

    def _save(self) -> None:
        path = dialogs.ask_save(self, "Save the predictions", "predictions.xlsx", TABLES_TO_SAVE)
        if not path:
            return
        if self._file:
            write = partial(self._file.write, path)
        else:
            typed = self._predict_typed()
            write = partial(write_table, path, list(typed), list(zip(*typed.values(), strict=True)))
        self.page.run_saving("use.save", path, lambda runner: runner.call(write))


def _typed_column(variable: Variable, cells: list[Any]) -> ViewColumn:
    text = cells.__getitem__ if variable.categories else lambda line: setting_text(variable, cells[line])
    return ViewColumn(variable.header, cells, text=text, editable=True, choices=variable.categories)


def _dropped_tables(event: QDropEvent) -> list[Path]:
    paths = (Path(url.toLocalFile()) for url in event.mimeData().urls())
    return [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES]
