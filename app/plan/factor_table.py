"""The list of factors, typed or pasted as in a spreadsheet."""

import contextlib
from dataclasses import astuple

from PySide6.QtCore import QModelIndex, Qt, Signal

from app.widgets.cell_grid import CellGrid, Changes, Lines
from app.widgets.overrides import called_by_qt
from app.widgets.table import CellStyle, DataTable, ViewColumn
from core.errors import InputError
from core.experiments.design.factor_list import FIELDS, TICK_WORDS, TICKS, listed_factors
from core.experiments.design.factors import DEFAULT_LEVELS, MOST_FACTORS, parse_factors
from core.experiments.design.run_sheet import levels_text
from core.experiments.plan import FactorRow
from core.tables.cells import unguarded

LEVELS_TIP = f"How many levels ({DEFAULT_LEVELS} if empty), or a list of numbers or names: 2; 4; 8 or steel; rubber"
LOG_TIP = "A logarithmic scale, for a range that spans decades, such as 300 to 300000"
HEADERS = {
    **dict.fromkeys(("Factor", "Unit", "Low", "High"), ""),
    "Levels": LEVELS_TIP,
    "Log": LOG_TIP,
    "Hard to change": "An optimal design then sets it once for several runs",
    "Mixture": "A part of a blend. The parts add up to 1 or to 100, unless a constraint gives their total",
    "Step": "If the machine can only be set in steps, counted from Low",
}
LOG = FIELDS.index("log")


class FactorTable(CellGrid):
    """Its last row is always empty, for the next factor."""

    factors_edited = Signal()

    def __init__(self) -> None:
        super().__init__(grows=True)
        self.factors: tuple[FactorRow, ...] = ()
        self.setAccessibleName("Factors")
        self.cells_entered.connect(self._put)
        self.show_factors(())

    def show_factors(self, factors: tuple[FactorRow, ...]) -> None:
        self.factors = factors
        current = self.currentIndex()
        place = current.row(), current.column()
        cells = list(zip(*map(astuple, (*factors, FactorRow())), strict=True))
        columns = [ViewColumn(h, c, tip=tip, editable=True) for (h, tip), c in zip(HEADERS.items(), cells, strict=True)]
        names = cells[0]
        columns[0] = ViewColumn(
            "Factor", names, text=lambda row: names[row] if row < len(factors) else "Type a new factor", editable=True
        )
        columns.append(ViewColumn("Gives", [*map(_levels, factors), ""], tip="The levels of a classical design"))
        self.set_columns(
            columns, lambda row, at: CellStyle("muted") if row == len(factors) or at == len(FIELDS) else None
        )
        if min(place) >= 0 and not self.currentIndex().isValid():
            self.setCurrentIndex(self.source.index(min(place[0], len(factors)), place[1]))

    def remove_selected(self) -> None:
        self._put({column: dict.fromkeys(self.selected_rows(), "") for column in range(len(FIELDS))})

    @called_by_qt
    def moveCursor(self, action: DataTable.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        # Tab goes through the cells that are typed in, and on to the next factor.
        index = super().moveCursor(action, modifiers)
        if index.column() >= LOG and action == DataTable.CursorAction.MoveNext:
            return self.source.index(min(index.row() + 1, len(self.factors)), 0)
        if index.column() >= LOG and action == DataTable.CursorAction.MovePrevious:
            return self.source.index(index.row(), LOG - 1)
        return index

    def paste_lines(self, lines: Lines) -> None:
        lines = [[unguarded(cell.strip()) for cell in line] for line in lines if "".join(line).strip()]
        lines = lines[: 2 * MOST_FACTORS]
        current = self.currentIndex()
        top = int(self.source.order[current.row()]) if current.isValid() else len(self.factors)
        columns = range(max(current.column(), 0), len(FIELDS))
        # Cells that do not fit under their column names go in as they stand, where the user can see and mend them.
        with contextlib.suppress(InputError):
            if factors := listed_factors(list(map(list, lines))):
                columns, lines = range(len(FIELDS)), [astuple(factor) for factor in factors]
        self._put(
            {
                column: {top + row: line[place] for row, line in enumerate(lines) if place < len(line)}
                for place, column in enumerate(columns)
            }
        )

    def _put(self, changes: Changes) -> None:
        cells = {row: list(astuple(factor)) for row, factor in enumerate(self.factors)}
        for row, column, text in ((row, at, text) for at, texts in changes.items() for row, text in texts.items()):
            line = cells.setdefault(row, list(astuple(FactorRow())))
            if column < len(FIELDS):
                typed = str(text).strip()
                line[column] = TICK_WORDS.get(typed.casefold(), False) if FIELDS[column] in TICKS else typed
        factors = tuple(FactorRow(*cells[row]) for row in sorted(cells) if any(cells[row]))
        if factors != self.factors:
            self.factors = factors
            self.factors_edited.emit()


def _levels(row: FactorRow) -> str:
    try:
        (factor,) = parse_factors([row])
    except InputError:
        return ""
    return levels_text(factor.variable, factor.levels)
