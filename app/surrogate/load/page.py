"""Step 1: open a table, and say what each column is for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter

from app.shell.jobs import Job
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.surrogate.cell_editor import CellEditor, Loaded, may_replace_table
from app.surrogate.load.column_list import Change, ColumnList
from app.surrogate.load.preview import CELLS, Preview
from app.surrogate.load.reading_options import ReadingOptions
from app.surrogate.table_page import LOAD_JOB, open_table
from app.widgets.controls import Choice, button
from app.widgets.dialogs import ask_open_many
from app.widgets.layout import Card, column, flow, panel, row
from app.widgets.page import Page
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.cleaning.findings import leak_warnings, rejection_warnings, role_questions, side_by_side_replicates
from core.tables.cleaning.ledger import describe_reading
from core.tables.cleaning.outliers import exclude
from core.tables.folding.finding import Suggestion, suggest_curves
from core.tables.reading.files import file_sources, hidden_row_notes, pasted_source
from core.tables.roles.guessing import settle, with_only_target
from core.tables.table import ReadOptions, Source, Table
from core.tables.updating import can_reload, read_again, reload_table, run_reading
from core.wording import quoted

LEAKS_JOB = "table.leaks"
MOST_COLUMNS_AT_ONCE = 16


class LoadPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.job = LOAD_JOB
        self._unread: tuple[Sequence[Source], ReadOptions] | None = None
        """What was last opened in vain. The reading options apply to it until a table is read."""
        self._drawn: tuple[Table | None, Choices | None] = (None, None)
        self._changes = count()
        self.open_button = button("Open…", self.choose_files)
        self.paste_button = button("Paste", lambda: self.paste(QGuiApplication.clipboard().text()))
        self.append_button = button("Append…", self._append, tip="Add the rows of files with the same columns.")
        self.reload_button = button("Reload", self.reload, tip="Read the file again, and keep every choice.")
        self.stack_button = button("", self._stack_selected, tip="For replicates of one result typed side by side.")
        self.options_button = button("Reading options", self._toggle_options, "link")
        self.sheet = Choice(on_change=self._choose_sheets)
        self.sheet_panel = panel(row("Sheet", self.sheet))
        self.target = Choice(on_change=self._choose_target)
        self.target.setAccessibleName("Target")
        self.aim = panel(row("Predict", self.target))
        self.along = Choice(on_change=self._read_along)
        self.along.setAccessibleName("Curves along")
        self.along_panel = panel(row("Curves along", self.along))
        self._suggestion: Suggestion | None = None
        self.options = ReadingOptions(self._read_with)
        self.options.hide()
        self.columns, self.preview = ColumnList(session, self._guess), Preview()
        self.editor = CellEditor(self, self.preview.rows)
        self.columns.table.rows_selected.connect(self._offer_stacking)
        self.split = QSplitter()
        self.split.setChildrenCollapsible(False)
        for part in (self.columns, self.preview):
            self.split.addWidget(part)
        self.split.setSizes([800, 420])
        advice = (
            "One row for each run, and one column for each setting and each result. CSV, text, Excel and OpenDocument "
            "files are read as they are: titles, units, decimal commas and totals need no tidying. "
            "Curves may have a row a point, a column a point, or a file a run."
        )
        self.invitation = panel(column(Card("What the table should look like", advice), None))
        files = (self.open_button, self.paste_button, self.append_button, self.reload_button)
        self.body.addLayout(
            flow(*files, self.sheet_panel, self.aim, self.along_panel, self.stack_button, None, self.options_button)
        )
        self.body.addWidget(self.options)
        self.body.addWidget(self.invitation, 1)
        self.body.addWidget(self.split, 1)

    def choose_files(self) -> None:
        if (paths := ask_open_many(self, "Open a table", TABLES_TO_OPEN)) and may_replace_table(self):
            self.open_paths(paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.open_sources(file_sources(paths))

    def paste(self, text: str) -> None:
        if may_replace_table(self):
            self.open_sources([pasted_source(text)])

    def open_sources(self, sources: Sequence[Source]) -> None:
        """Several are appended."""
        self._open(sources, ReadOptions())

    def reload(self, then: Callable[[], object] | None = None) -> None:
        table = self.session.modelling.table
        if table:
            self._update("Reload", table.sources, reload_table, (), then)

    def refresh(self) -> None:
        table, choices = self.session.modelling.table, self.session.modelling.choices
        if table is not self._drawn[0]:
            self._unread = None
            if table and not (self._drawn[0] and self._drawn[0].sources is table.sources):
                self._look_for_curves(table)
        self._show_controls(table)
        if table is None:
            self.set_headline("Open a table of runs.", "You can also drop a file here, or paste cells from Excel.")
            self.messages.clear("notes", "rejected", "replicates", "doubts", "leaks")
        elif table is not self._drawn[0] or choices is not self._drawn[1]:
            self._show_headline(table, choices)
            self._show_messages(table, choices)
            self.columns.refresh()
            self.preview.show_table(table, choices)
        self._drawn = table, choices
        self.editor.refresh()
        self._offer_stacking()

    def _show_controls(self, table: Table | None) -> None:
        self.invitation.setVisible(table is None)
        for widget in (self.split, self.append_button):
            widget.setVisible(table is not None)
        self.aim.setVisible(table is not None and not self.session.modelling.curve_targets)
        self.reload_button.setVisible(bool(table and can_reload(table)))
        self.options_button.setVisible(bool(self._unread or (table and table.detected != ReadOptions())))
        self._offer_curves()
        self.options.setVisible(self.options.isVisible() and self.options_button.isVisible())
        sheets = table.sources[0].sheets if table and table.sources and not self._unread else ()
        self.sheet_panel.setVisible(len(sheets) > 1)
        if self._unread:
            self.options.show_options(self._unread[1], ReadOptions())
        elif table:
            self.options.show_options(table.options, table.detected)
            chosen = table.detected.sheets
            offered = {(sheet,): sheet for sheet in sheets} | {chosen: " + ".join(chosen)}
            offered |= {(*chosen, sheet): f"Append {sheet}" for sheet in sheets if sheet not in chosen}
            self.sheet.set_options(offered | ({sheets: "All sheets, appended"} if len(sheets) > 2 else {}))
            self.sheet.set_value(chosen)

    def _show_headline(self, table: Table, choices: Choices) -> None:
        names = [table.column(header).name if header in table.headers else header for header in choices.targets]
        curves = [table.curve(header).target.name for header in choices.curve_targets]
        size = f"{table.name}: {counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}."
        if table.curves:
            size = f"{table.sources[0].name}: {counted(table.row_count, 'run')}."
        wanted = [quoted(names, 3)] * bool(names) + [f"the curve{'s' * (len(curves) > 1)} {quoted(curves, 3)}"] * bool(
            curves
        )
        if wanted:
            aim = f"Predict {' and '.join(wanted)} from {counted(len(choices.inputs), 'input')}."
        else:
            aim = "Make the column that you want to predict the target."
        numeric = {header: header for header, kind in choices.kinds.items() if kind == "number"}
        single = choices.targets[0] if len(names) == 1 and choices.targets[0] in numeric else ""
        self.target.set_options(numeric if single else {"": counted(len(names), "target")} | numeric)
        self.target.set_value(single)
        self.set_headline(aim, f"{size} {describe_reading(table)}")

    def _show_messages(self, table: Table, choices: Choices) -> None:
        notes = [note for note in table.notes if note not in hidden_row_notes(table)]
        self.messages.set("notes", " ".join(notes), "info", ("Reading options", self.options.show))
        hidden = " ".join(hidden_row_notes(table, choices))
        self.messages.set("hidden", hidden, "warning", ("Exclude them", partial(self._exclude_hidden, table)))
        rejected = _first_of(rejection_warnings(table, choices))
        self.messages.set("rejected", rejected, "warning", ("Show", partial(self.preview.setCurrentIndex, CELLS)))
        self._look_for_leaks(table, choices)
        answers = ("Show next", self.columns.select_next_doubt), ("All correct", self._accept_roles)
        self.messages.set("doubts", " ".join(role_questions(choices)), "warning", *answers)
        replicates = side_by_side_replicates(table, choices)
        text = f"{quoted(replicates)} look like replicates of one result." if replicates and table.was_read else ""
        self.messages.set("replicates", text, "info", ("Stack them", partial(self._stack, replicates)))

    def _look_for_leaks(self, table: Table, choices: Choices) -> None:
        def tell(warnings: list[str]) -> None:
            if self.session.modelling.choices is choices:
                self.messages.set("leaks", _first_of(warnings), "warning")

        self.session.jobs.drop(LEAKS_JOB)
        if len(table.columns) <= MOST_COLUMNS_AT_ONCE:
            tell(leak_warnings(table, choices))
        else:
            self.session.jobs.start(LEAKS_JOB, lambda _: leak_warnings(table, choices), Job(tell, lambda _: tell([])))

    def _offer_curves(self) -> None:
        """Among the reading options, and also without them where the table has curves or may have."""
        table = self.session.modelling.table
        along = table.options.along if table else ""
        is_file = bool(table and table.was_read and (along or not table.curves))
        self.along_panel.setVisible(is_file and bool(along or self._suggestion or self.options.isVisible()))
        if table and is_file:
            columns = [c.header for c in table.columns if c.kind == "number"] if not along else []
            offered = [along, *(curve.header for curve in table.curves)] if along else columns
            found = [self._suggestion.along] if self._suggestion else []
            self.along.set_options({"": "none: a row is a run"} | {header: header for header in (*found, *offered)})
            self.along.set_value(along)

    def _look_for_curves(self, table: Table) -> None:
        def tell(found: Suggestion | None) -> None:
            self._suggestion = found
            self._offer_curves()
            if found:
                self.messages.set(
                    "curves",
                    found.question,
                    "warning",
                    ("Yes, read them as curves", partial(self._read_along, found.along)),
                    ("No", partial(self.messages.clear, "curves")),
                )

        self.messages.clear("curves")
        self._suggestion = None
        self.session.jobs.start("table.curves", lambda _: suggest_curves(table), Job(tell, lambda _: tell(None)))

    def _read_along(self, along: str) -> None:
        """The rows become other rows, so nothing that was chosen for them can stay."""
        table = self.session.modelling.table
        if table and along != table.options.along and may_replace_table(self):
            open_table(self, table.sources, replace(table.options, along=along), lambda _: self._offer_curves(), False)
        else:
            self._offer_curves()

    def _choose_target(self, header: str) -> None:
        if header:
            self._guess("Change target", partial(with_only_target, header=header))

    def _guess(self, description: str, change: Change) -> None:
        """Make a change from which the other roles follow. In a wide table that takes too long to wait for."""
        table, choices = self.session.modelling.table, self.session.modelling.choices
        assert table

        def done(changed: Choices) -> None:
            if self.session.modelling.table is table and self.session.modelling.choices is choices:
                self.session.edit_modelling(description, choices=changed)
            elif self.session.modelling.table is table:
                self._guess(description, change)

        if len(table.columns) <= MOST_COLUMNS_AT_ONCE:
            done(change(table, choices))
        else:
            # A job of its own, so that a second click does not drop the first.
            self.run(f"{self.job}.{next(self._changes)}", lambda _: change(table, choices), done, "Guessing the roles…")

    def _accept_roles(self) -> None:
        choices = self.session.modelling.choices
        self.session.edit_modelling(
            "Accept roles", choices=settle(choices, {header: choices.roles[header] for header in choices.doubts})
        )

    def _exclude_hidden(self, table: Table) -> None:
        choices = exclude(self.session.modelling.choices, table.hidden_rows, "hidden in the workbook")
        self.session.edit_modelling("Exclude hidden rows", choices=choices)

    def _toggle_options(self) -> None:
        self.options.setVisible(not self.options.isVisible())
        self._offer_curves()

    def _offer_stacking(self) -> None:
        table = self.session.modelling.table
        stacked = bool(table and table.options.stack)
        self.stack_button.setText("Unstack" if stacked else "Stack as replicates")
        self.stack_button.setVisible(
            stacked or bool(table and table.was_read and not table.curves and self.columns.selected[1:])
        )

    def _stack_selected(self) -> None:
        table = self.session.modelling.table
        self._stack(() if table and table.options.stack else self.columns.selected)

    def _stack(self, headers: Sequence[str]) -> None:
        if table := self.session.modelling.table:
            options = replace(table.options, stack=tuple(headers))
            self._update("Stack replicates", table.sources, read_again, (table.sources, options))

    def _append(self) -> None:
        table = self.session.modelling.table
        if table and (paths := ask_open_many(self, "Append tables with the same columns", TABLES_TO_OPEN)):
            sources = [*table.sources, *file_sources(paths)]
            self._update("Append rows", sources, read_again, (sources, table.options))

    def _choose_sheets(self, sheets: tuple[str, ...]) -> None:
        if table := self.session.modelling.table:
            if sheets[0] == table.detected.sheets[0]:
                self._update(
                    "Choose sheets", table.sources, read_again, (table.sources, replace(table.options, sheets=sheets))
                )
            elif may_replace_table(self):
                self._open(table.sources, ReadOptions(sheets=sheets))
            else:
                self._show_controls(table)

    def _read_with(self, options: ReadOptions) -> None:
        if self._unread:
            self._open(self._unread[0], options)
        elif table := self.session.modelling.table:
            self._update("Change reading options", table.sources, read_again, (table.sources, options))

    def _open(self, sources: Sequence[Source], options: ReadOptions) -> None:
        def failed(_: str) -> None:
            self._unread = sources, options
            self._show_controls(self.session.modelling.table)
            self.options.show()

        open_table(self, sources, options, failed)

    def _update(
        self,
        description: str,
        sources: Sequence[Source],
        function: Callable[..., Loaded],
        arguments: tuple[object, ...],
        then: Callable[[], object] | None = None,
    ) -> None:
        """Put `function(table, choices, *arguments)` in place of the table and the choices."""
        before = self.session.modelling

        def done(loaded: Loaded) -> None:
            if self.session.modelling.table is not before.table:
                return
            if self.session.modelling.choices is not before.choices:
                self._update(description, sources, function, arguments, then)
                return
            self.session.edit_modelling(description, table=loaded[0], choices=loaded[1])
            if then:
                then()

        work = partial(run_reading, function, (before.table, before.choices, *arguments), sources)
        self.run(self.job, work, done, "Reading…", failed=lambda _: self._show_controls(self.session.modelling.table))


def _first_of(warnings: Sequence[str]) -> str:
    """Each is about one column."""
    others = f" The same goes for {counted(len(warnings) - 1, 'other column')}." if warnings[1:] else ""
    return "".join(warnings[:1]) + others
