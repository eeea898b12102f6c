"""A run's output, laid out so that a click makes a result."""

import html
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QUrl, Signal
from PySide6.QtGui import QFontDatabase, QKeySequence, QShortcut
from PySide6.QtWidgets import QTextBrowser, QWidget

from app.plots.chart import Axis, Chart
from app.plots.layers import Line
from app.plots.view import ChartView
from app.widgets.controls import Choice, check_box
from app.widgets.layout import column, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.theme import THEME
from core.campaigns.campaign import Reduction, Result, reading_of
from core.campaigns.reading.offers import ColumnOffer, NumberOffer, TableOffer
from core.errors import InputError

REDUCTIONS: dict[Reduction, str] = {"last": "Last", "peak": "Peak", "lowest": "Lowest", "mean": "Mean of the end"}
CURVE = len(REDUCTIONS) + 1


class PrintedNumbers(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._offers: Sequence[NumberOffer] = ()
        self._chosen: Collection[Result] = ()
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("What the solver printed")
        self.text.anchorClicked.connect(self._pick)
        self.routine = check_box("Show the solver's routine lines too", lambda _: self._draw())
        self.setLayout(column(self.text, self.routine))
        THEME.changed.connect(self._draw)

    def show_offers(self, offers: Sequence[NumberOffer], chosen: Collection[Result]) -> None:
        self._offers, self._chosen = offers, chosen
        self.routine.setVisible(any(offer.routine for offer in offers))
        self._draw()

    def _pick(self, link: QUrl) -> None:
        self.picked.emit(self._offers[int(link.fragment())].result)

    def _draw(self) -> None:
        colours, parts = THEME.colours, []
        shown = [(at, o) for at, o in enumerate(self._offers) if self.routine.isChecked() or not o.routine]
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        for file, in_file in groupby(shown, lambda pair: pair[1].result.file):
            parts.append(f'<p style="color:{colours.muted}">{html.escape(file or "On the screen")}</p>')
            for _, in_line in groupby(in_file, lambda pair: (pair[1].file, pair[1].line)):
                line, end, text = "", 0, ""
                for at, offer in in_line:
                    text, (start, stop) = offer.text, offer.span
                    is_chosen = reading_of(offer.result) in self._chosen
                    ink, paper = ("#ffffff", colours.accent) if is_chosen else (colours.link, colours.accent_tint)
                    style = f"color:{ink}; background-color:{paper}; text-decoration:none; font-weight:bold"
                    line += f'{html.escape(text[end:start])}<a href="#{at}" style="{style}">'
                    line, end = f"{line}&nbsp;{html.escape(text[start:stop])}&nbsp;</a>", stop
                parts.append(
                    f"<p style=\"font-family:'{family}'; margin:4px 12px\">{line}{html.escape(text[end:])}</p>"
                )
        scrolled = self.text.verticalScrollBar().value()
        self.text.setHtml("".join(parts) or "The run printed no number of its own. Look in its tables.")
        self.text.verticalScrollBar().setValue(scrolled)


class TableColumns(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._tables: Sequence[TableOffer] = ()
        self._chosen: Collection[Result] = ()
        self.which = Choice(on_change=lambda _: self._choose_table())
        self.along = Choice(on_change=lambda _: self._draw())
        self.table = DataTable(select_cells=True)
        self.table.setAccessibleName("Columns")
        self.table.setSelectionMode(DataTable.SelectionMode.NoSelection)
        self.table.clicked.connect(self._pick)
        space = QShortcut(QKeySequence(Qt.Key.Key_Space), self.table, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._pick(self.table.currentIndex()))
        self.chart = ChartView()
        self._plotted = -1
        layout = column(row("Table", self.which, "Curves along", self.along, None), self.table, self.chart)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def show_offers(self, tables: Sequence[TableOffer], chosen: Collection[Result]) -> None:
        is_new, self._tables, self._chosen = tables is not self._tables, tables, chosen
        if tables and is_new:
            self.which.set_options({at: table.title for at, table in enumerate(tables)})
            self.which.set_value(len(tables) - 1)
            self._choose_table()
        elif tables:
            self._draw()

    @property
    def _columns(self) -> Sequence[ColumnOffer]:
        return self._tables[self.which.value()].columns

    def _choose_table(self) -> None:
        self.along.set_options({at: offer.column.header for at, offer in enumerate(self._columns)})
        self.along.set_value(0)
        self._plotted = min(1, len(self._columns) - 1)
        self._draw()

    def _result(self, line: int, place: int) -> Result | None:
        offer, x = self._columns[line], self._columns[self.along.value()]
        if place == CURVE:
            return None if offer is x else offer.against(x)
        return replace(offer.result, reduce=list(REDUCTIONS)[place - 1]) if place else None

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self._plotted = line = int(self.table.source.order[index.row()])
            if result := self._result(line, index.column()):
                self.picked.emit(result)
            else:
                self._draw()

    def _draw(self) -> None:
        offers, x = self._columns, self._columns[self.along.value()]
        columns = [ViewColumn("Column", [offer.column.header for offer in offers])]
        columns += [ViewColumn(title, [_value(o, how) for o in offers]) for how, title in REDUCTIONS.items()]
        columns += [ViewColumn("Curve", ["" if offer is x else "whole curve" for offer in offers])]

        def style(line: int, place: int) -> CellStyle | None:
            if line >= len(offers) or not (result := self._result(line, place)):
                return CellStyle(bold=line == self._plotted)
            is_chosen = reading_of(result) in self._chosen
            return CellStyle("#ffffff", "accent", bold=True) if is_chosen else CellStyle("link")

        self.table.set_columns(columns, style)
        self.table.fit_height(6)
        y = offers[self._plotted]
        self.chart.show_chart(Chart(Axis(x.column.header), Axis(y.column.header), (Line(x.values, y.values),)))


def _value(offer: ColumnOffer, how: Reduction) -> float:
    try:
        return offer.value(replace(offer.result, reduce=how))
    except InputError:
        return np.nan
