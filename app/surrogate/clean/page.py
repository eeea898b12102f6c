"""Step 2: look at the data, and decide which rows to keep."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from app.shell.jobs import Job
from app.shell.session import Session
from app.surrogate.cell_editor import CellEditor
from app.surrogate.clean.checks import FindingList, Rule, ledger_lines
from app.surrogate.clean.data_views import DataViews
from app.surrogate.clean.formulae import Formulae
from app.surrogate.clean.preparation import Preparation
from app.surrogate.curves.clean import CurveCleaning
from app.surrogate.row_table import RowTable, cell_style, shown_column
from app.widgets.controls import Choice, button
from app.widgets.layout import Scrolled, Tabs, column, panel, row
from app.widgets.messages import Action, Messages
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from app.widgets.table import CellStyle, ViewColumn
from app.widgets.text import ElidedLabel, Label
from app.widgets.turns import in_next_turn
from core.arrays import Bools, Ints
from core.benchmark.residuals import out_of_fold_residuals
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.cleaning.ledger import count_edits, row_ledger
from core.tables.cleaning.outliers import exclude, find_mispredicted, restore
from core.tables.cleaning.review import Review, review
from core.tables.cleaning.typos import confirm_value, confirmed_values, doubt_again
from core.tables.derived import with_derived
from core.tables.table import Table

SIDE_WIDTHS = 300, 440
BY_HAND = "picked by hand"
MOST_CELLS_UNASKED = 200_000
"""On a larger table the search for large residuals takes a while, and waits for a click."""


class Subject(NamedTuple):
    """What a review, or a search for large residuals, is about."""

    table: Table | None = None
    choices: Choices = Choices()
    target: str = ""

    def with_all_rows(self) -> "Subject":
        return self._replace(choices=replace(self.choices, exclusions=()))


class CleanPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.review: Review | None = None
        self.mispredicted: Bools | None = None
        self._reviewed = Subject()
        self._residuals_of = Subject()
        self._reason = BY_HAND
        self.target_label, self.target = Label("Target", wrap=False), Choice(on_change=lambda _: self.refresh())
        self.target.setAccessibleName("Target")
        self.views, self.table = DataViews(), RowTable()
        self.table.setAccessibleName("Rows")
        self.editor = CellEditor(self, self.table)
        self.views.selected.connect(self.select)
        self.table.rows_selected.connect(self._follow_table)
        self.selection = ElidedLabel(role="muted")
        self.exclude_button = button("Exclude", self._exclude, tip="Leave the selected rows out.")
        self.restore_button = button("Restore", self._restore, tip="Take the selected rows back in.")
        QShortcut(
            QKeySequence.StandardKey.Delete, self, self._exclude, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        )
        acts = self.select, self.go_to_cell, self._confirm
        self.findings, self.ledger, self.confirmed = FindingList(*acts), FindingList(*acts), Messages()
        self.rule = Rule(self.select)
        self.take_back_button = button("Take back all edits", self.editor.take_back_all, "link")
        self.search_button = button("Look for rows that a model would not expect", self._find_residuals, "link")
        self.formulae, self.preparation = Formulae(session), Preparation(session)
        self.side = Tabs()
        self.side.setMinimumWidth(SIDE_WIDTHS[0])
        self.side.setMaximumWidth(SIDE_WIDTHS[1])
        self._add_tab("Checks", self.findings, self.search_button, self.rule)
        caption = Label("What becomes of every row of the table.", "muted")
        self._add_tab("Ledger", caption, self.ledger, self.confirmed, self.take_back_button)
        self._add_tab("Formulae", self.formulae)
        self._add_tab("Expert", self.preparation)
        bar = row(self.exclude_button, self.restore_button, self.selection, self.target_label, self.target)
        bar.setStretch(2, 1)
        rows = column(bar, self.table)
        rows.setSpacing(4)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.views)
        split.addWidget(panel(rows))
        split.setSizes([300, 190])
        both = row(split, self.side)
        both.setStretch(0, 2)
        both.setStretch(1, 1)
        self.content = panel(both)
        self.content.hide()
        self.body.addWidget(self.content)
        self.curve_cleaning, self.curve_target = CurveCleaning(self), Choice(on_change=self._choose_target)
        self.curve_target.setAccessibleName("Target")
        self.curve_cleaning.bar.addWidget(self.curve_target)
        self.curve_cleaning.hide()
        self.body.addWidget(self.curve_cleaning)

    def refresh(self) -> None:
        modelling = self.session.modelling
        table, choices = modelling.table, modelling.choices
        targets = (*choices.targets, *choices.curve_targets)
        self.target.set_options(targets)
        self.curve_target.set_options(targets)
        self.curve_target.set_value(self.target.value())
        for widget in (self.target_label, self.target, self.curve_target):
            widget.setVisible(len(targets) > 1)
        self.curve_cleaning.setVisible(self.target.value() in choices.curve_targets)
        self.formulae.refresh()
        self.editor.refresh()
        self.take_back_button.setVisible(bool(table and count_edits(table)))
        self.confirmed.set("values", confirmed_values(choices), "info", ("Take back", self._doubt_again))
        target = self.target.value()
        if table is None or target is None:
            self._show_problem("Go back to Load, and choose a table and its target.")
        elif target in choices.curve_targets:
            self.review, self._reviewed, self._residuals_of = None, Subject(), Subject()
            self.session.jobs.drop("table.review")
            self.session.jobs.drop("table.residuals")
            self.messages.clear("problem")
            self.content.hide()
            self.curve_cleaning.show_curve(target)
        elif self._reviewed != (table, choices, target):
            before, self._reviewed = self._reviewed.table, Subject(table, choices, target)
            if before is not table:
                self._follow_cells(before)
            job = Job(self._show_review, self._show_problem)
            self.session.jobs.start("table.review", lambda _: review(table, choices, target), job)
        elif self.review:
            self.preparation.show_dataset(self.review.dataset)
            self._follow_residuals()

    def _choose_target(self, header: str) -> None:
        self.target.set_value(header)
        self.refresh()

    def select(self, rows: Ints, reason: str = "") -> None:
        self.table.select_rows(rows)
        self._reason = reason or BY_HAND
        self._show_selection()

    def go_to_cell(self, row: int, header: str, reason: str = "") -> None:
        self.table.go_to_header(row, header)
        self._reason = reason or BY_HAND

    def _confirm(self, row: int, header: str) -> None:
        table, choices, _ = self._reviewed
        assert table
        self.session.edit_modelling("Confirm a value", choices=confirm_value(table, choices, row, header))

    def _doubt_again(self) -> None:
        self.session.edit_modelling("Take back confirmed values", choices=doubt_again(self.session.modelling.choices))

    @called_by_qt
    def hideEvent(self, event: QHideEvent) -> None:
        # The next steps need the processor more.
        if not event.spontaneous() and self.session.jobs.drop("table.residuals"):
            self._residuals_of = Subject()

    def _follow_cells(self, before: Table | None) -> None:
        """After an edit the rows stay in view and in focus, and show it before the checks have caught up."""
        table, choices, target = self._reviewed
        assert table
        alike = before and before.sources is table.sources and before.row_count == table.row_count
        if alike and self.review and self.review.dataset.target.header == target:
            self._fill_table(replace(self.review, table=with_derived(table, choices)), self.review.flags(None))
        else:
            self.review = None
            self.content.hide()
            self.set_headline("Checking the data…")

    def _add_tab(self, name: str, *widgets: QWidget) -> None:
        layout = column(*widgets, None)
        layout.setContentsMargins(8, 8, 8, 8)
        self.side.addTab(Scrolled(layout), name)

    def _show_problem(self, problem: str) -> None:
        self.review, self._reviewed = None, Subject()
        self.session.jobs.drop("table.review")
        self.content.hide()
        self.set_headline("The data cannot be used yet.")
        choices = self.session.modelling.choices
        everything = partial(
            self.session.edit_modelling, "Restore rows", choices=replace(choices, exclusions=(), limits={})
        )
        actions: list[Action] = (
            [("Restore all rows and limits", everything)] if choices.exclusions or choices.limits else []
        )
        if self.session.history.undoText().startswith("Edit "):
            actions.append(("Undo the edit", self.session.history.undo))
        self.messages.set("problem", problem, "error", *actions)

    def _show_review(self, found: Review) -> None:
        table, choices, target = self._reviewed
        assert table
        self.review = found
        self.messages.clear("problem")
        first = self.content.isHidden()
        self.content.show()
        self.rule.show_table(found.table, choices)
        self.ledger.show_findings(ledger_lines(row_ledger(table, choices, target), table))
        self.preparation.show_dataset(found.dataset)
        self._follow_residuals()
        self._draw(charts_later=first)

    def _follow_residuals(self) -> None:
        """They are found on all rows, so excluding some neither starts the search again nor flags others."""
        basis = self._reviewed.with_all_rows()
        if self.review and basis != self._residuals_of and not self.session.jobs.running("table.review"):
            self._residuals_of, self.mispredicted = basis, None
            self.session.jobs.drop("table.residuals")
            self.search_button.show()
            if self.isVisible() and self.review.dataset.x.size <= MOST_CELLS_UNASKED:
                self._find_residuals()

    def _find_residuals(self) -> None:
        assert self.review
        dataset, basis = self.review.dataset, self._residuals_of

        def done(mispredicted: Bools) -> None:
            if basis == self._reviewed.with_all_rows():
                self.mispredicted = mispredicted
                self._draw()

        self.search_button.hide()
        name = "table.residuals"
        self.run(
            name,
            lambda runner: find_mispredicted(dataset, partial(out_of_fold_residuals, runner=runner)),
            done,
            "Looking for rows that a model would not expect…",
            cancelled=lambda _: self.search_button.show(),
            # With too few rows to fit anything, the Models step says so.
            failed=lambda _: self.messages.clear(name),
            keep_message=True,
        )

    def _draw(self, charts_later: bool = False) -> None:
        if not self.review or self.session.jobs.running("table.review"):
            return
        found, dataset = self.review, self.review.dataset
        flags = found.flags(self.mispredicted)
        used, flagged = int((~dataset.excluded).sum()), int((flags.any(axis=1) & ~dataset.excluded).sum())
        total = found.table.row_count
        rows = f"All {total:,} rows" if used == total else f"{used:,} of {total:,} rows"
        unusual = f"{flagged:,} look{'s' * (flagged == 1)} unusual." if flagged else "None looks unusual."
        advice = "Unusual is not wrong: exclude a row only if you know of a fault in it. " if flagged else ""
        purpose = f" for '{dataset.target.name}'" if len(self._reviewed.choices.targets) > 1 else ""
        self.set_headline(f"{rows} will be used{purpose}. {unusual}", f"{advice}Click or drag on a chart to find rows.")
        findings = [*found.findings, *found.outlier_findings(self.mispredicted)]
        self.findings.show_findings(sorted(findings, key=lambda finding: not finding.warning))
        self._fill_table(found, flags)
        if charts_later:
            # Filling the page and building its first charts in one go would be a visible pause.
            in_next_turn(self, self._draw_charts)
        else:
            self._draw_charts()

    def _draw_charts(self) -> None:
        if self.review:
            self.views.show_review(self.review, self.review.flags(self.mispredicted))
            self._show_selection()

    def _fill_table(self, found: Review, flags: Bools) -> None:
        (table, choices, _), dataset, count = self._reviewed, found.dataset, found.table.row_count
        assert table
        leading = dict.fromkeys((dataset.target.header, *choices.targets, *choices.inputs))
        order = {header: index for index, header in enumerate(leading)}
        columns = sorted(found.table.columns, key=lambda each: order.get(each.header, len(order)))
        flag_column = {variable.header: index for index, (variable, _) in enumerate(dataset.columns)}
        position = np.full(count, -1)
        position[dataset.rows] = np.arange(len(dataset.rows))
        excluded = choices.excluded(count)
        status = np.full(count, "no result", object)
        status[dataset.rows] = "used"
        status[dataset.rows[flags.any(axis=1)]] = "flagged"
        status[excluded] = "excluded"

        def style(at: int, index: int) -> CellStyle | None:
            source = columns[index - 1]
            own = cell_style(table, source, choices, at) if index else CellStyle()
            if excluded[at] or position[at] < 0:
                return replace(own, colour="muted", struck=bool(index and excluded[at]))
            if index and source.header in flag_column and flags[position[at], flag_column[source.header]]:
                return replace(own, background="warning_tint", tip=f"This value is unusual. {own.tip}".strip())
            return own

        shown = [ViewColumn("Status", status), *(shown_column(table, each, choices) for each in columns)]
        self.table.set_columns(shown, style, range(1, count + 1))

    def _follow_table(self) -> None:
        self._reason = BY_HAND
        self._show_selection()

    def _show_selection(self) -> None:
        rows = self.table.selected_rows()
        self.views.view.highlight(rows)
        gone = int(self._reviewed.choices.excluded(len(self.table.source.order))[rows].sum())
        self.exclude_button.setEnabled(gone < len(rows))
        self.restore_button.setEnabled(gone > 0)
        self.selection.setText(f"{counted(len(rows), 'row')} selected" if rows else "No row selected")

    def _exclude(self) -> None:
        if self.curve_cleaning.isVisible():
            self.curve_cleaning.exclude()
        elif self.review and self.exclude_button.isEnabled():
            hard = self.review.hard_rows(self.mispredicted)
            choices = exclude(self.session.modelling.choices, self.table.selected_rows(), self._reason, hard)
            self.session.edit_modelling("Exclude rows", choices=choices)

    def _restore(self) -> None:
        self.session.edit_modelling(
            "Restore rows", choices=restore(self.session.modelling.choices, self.table.selected_rows())
        )
