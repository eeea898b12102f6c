"""The Clean page's face for a curve: see every run's, and exclude a faulty one."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QSplitter, QWidget

from app.surrogate.curves.runs_view import RunsView
from app.surrogate.row_table import RowTable, shown_column
from app.widgets.controls import button
from app.widgets.layout import column, panel, row
from app.widgets.page import Page
from app.widgets.table import CellStyle, ViewColumn
from core.curves.curve import quantity_of
from core.tables.cleaning.outliers import exclude, restore
from core.tables.derived import with_derived
from core.tables.outcomes import failed_rows


class CurveCleaning(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._session, self._header = page, page.session, ""
        self.curves, self.table = RunsView(), RowTable()
        self.table.setAccessibleName("Runs")
        self.curves.picked.connect(self._pick)
        self.table.rows_selected.connect(self._follow_selection)
        self.exclude_button = button("Exclude", self.exclude, tip="Leave the selected runs out.")
        self.restore_button = button("Restore", self._restore, tip="Take the selected runs back in.")
        self.bar = row(self.exclude_button, self.restore_button, None)
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.curves)
        split.addWidget(panel(column(self.bar, self.table)))
        split.setSizes([560, 560])
        self.setLayout(column(split))

    def show_curve(self, header: str) -> None:
        table, choices = self._session.modelling.table, self._session.modelling.choices
        assert table
        self._header, full, curve = header, with_derived(table, choices), table.curve(header)
        counts, status = curve.counts(table.row_count), np.full(table.row_count, "used", object)
        status[counts == 0] = "no curve"
        status[failed_rows(table, choices)] = "failed"
        status[choices.excluded(table.row_count)] = "excluded"
        columns = [replace(shown_column(table, each, choices), editable=False) for each in full.columns]
        self.table.set_columns(
            [ViewColumn("Status", status), ViewColumn("Points", counts), *columns],
            lambda at, _: None if status[at] == "used" else CellStyle("muted"),
            range(1, table.row_count + 1),
        )
        used, total = int((status == "used").sum()), table.row_count
        runs = f"All {total:,} runs" if used == total else f"{used:,} of {total:,} runs"
        self._page.set_headline(
            f"{runs} will be used for the {quantity_of(curve.target.name)} curve.",
            "Click a curve to find its run. Exclude a run only if you know of a fault in it.",
        )
        self._follow_selection()

    def exclude(self) -> None:
        modelling, rows = self._session.modelling, self.table.selected_rows()
        if self.exclude_button.isEnabled():
            scored = modelling.curve_results.get(self._header)
            hard = scored.rows[scored.errors > scored.score.rmse] if scored else ()
            choices = exclude(modelling.choices, rows, "picked by hand", hard)
            self._session.edit_modelling("Exclude runs", choices=choices)

    def _restore(self) -> None:
        choices = restore(self._session.modelling.choices, self.table.selected_rows())
        self._session.edit_modelling("Restore runs", choices=choices)

    def _pick(self, row: int) -> None:
        self.table.select_rows([row])
        self._follow_selection()

    def _follow_selection(self) -> None:
        table, choices = self._session.modelling.table, self._session.modelling.choices
        if table and self._header in choices.curves:
            rows, excluded = self.table.selected_rows(), np.flatnonzero(choices.excluded(table.row_count)).tolist()
            self.exclude_button.setEnabled(bool(set(rows) - set(excluded)))
            self.restore_button.setEnabled(bool(set(rows) & set(excluded)))
            self.curves.show_curves((table.curve(self._header),), rows, excluded)
