"""The heat map of every model's scores."""

from functools import cache

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from app.surrogate.results.scores import ScoreColumn, footnotes, remark, score_columns, standing
from app.widgets.layout import column
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.benchmark.results import Benchmark
from core.models.catalogue import CATALOGUE

LEGEND = (
    "Stronger colour is better. A green standing is a statistical tie with the best. "
    "Click a model to read about it, and double-click to use it."
)
STRONGEST_TINT = 0.42


class Leaderboard(QWidget):
    picked = Signal(str)
    """The user wants this model."""

    def __init__(self) -> None:
        super().__init__()
        self.table = DataTable()
        self.table.setAccessibleName("Leaderboard")
        self.notes, self.caption = Label(), Label(LEGEND, "muted")
        self.models: list[str] = []
        self._scored = 0
        self._descriptions: list[str] = []
        self._shown: tuple[Benchmark | None, str | None] = (None, None)
        self.setLayout(column(self.table, self.notes, self.caption))
        self.table.rows_selected.connect(self._describe)
        self.table.row_activated.connect(self._pick)
        THEME.changed.connect(self._fill)

    def show_benchmark(self, benchmark: Benchmark | None, chosen: str | None) -> None:
        if (benchmark, chosen) != self._shown or not self.table.source.columns:
            self._shown = benchmark, chosen
            self._fill()

    def _fill(self) -> None:
        benchmark, chosen = self._shown
        benchmark = benchmark or Benchmark(np.arange(0), np.arange(0), 0, 0)
        entries, absent = benchmark.entries, benchmark.absent
        selected = [self.models[row] for row in self.table.selected_rows()]
        self.models = [entry.model for entry in entries] + [absence.model for absence in absent]
        self._scored = len(entries)
        standings = [standing(entry, benchmark) for entry in entries]
        standings += [absence.kind.capitalize() for absence in absent]
        remarks = [*map(remark, entries), *(absence.reason for absence in absent)]
        known = [CATALOGUE.get(model) for model in self.models]
        self._descriptions = [
            f"{name}: {model.suits if model else ''} {text}"
            for name, model, text in zip(self.models, known, remarks, strict=True)
        ]
        self.notes.show_text(" ".join(footnotes(benchmark)))
        scores = score_columns(benchmark)
        words = [ViewColumn("Model", self.models), ViewColumn("Standing", standings)]
        if not THEME.compact:
            words.append(ViewColumn("Family", [model.family if model else "" for model in known]))

        @cache
        def style(row: int, place: int) -> CellStyle:
            bold, tip = self.models[row] == chosen, remarks[row]
            if row >= len(entries):
                return CellStyle("error" if absent[row - len(entries)].kind == "failed" else "muted", tip=tip)
            if place < len(words):
                good = place == 1 and (entries[row].tied or self.models[row] == benchmark.recommended)
                return CellStyle("good" if good else "muted" if place else "", bold=bold and place < 2, tip=tip)
            shade = scores[place - len(words)].shades[row]
            return CellStyle("muted") if np.isnan(shade) else CellStyle(background=_tint(shade), bold=bold)

        self.table.set_columns(words + [_padded(score, len(absent)) for score in scores], style)
        rows = [row for row, model in enumerate(self.models) if model in selected]
        self.table.select_rows(rows, scroll=False)
        self._describe(rows)

    def _describe(self, rows: list[int]) -> None:
        self.caption.setText(self._descriptions[rows[0]] if len(rows) == 1 else LEGEND)

    def _pick(self, row: int) -> None:
        if row < self._scored:
            self.table.select_rows([])
            self._describe([])
            self.picked.emit(self.models[row])


def _padded(score: ScoreColumn, empty_rows: int) -> ViewColumn:
    texts = score.texts + [""] * empty_rows
    return ViewColumn(
        score.header, np.append(score.values, [np.nan] * empty_rows), text=texts.__getitem__, tip=score.tip
    )


def _tint(shade: float) -> str:
    plain, strong = (np.array(QColor(name).getRgb()) for name in (THEME.colours.surface, THEME.colours.accent))
    return QColor(*(plain + STRONGEST_TINT * shade**1.5 * (strong - plain)).astype(int).tolist()).name()
