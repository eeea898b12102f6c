"""What every workspace on a table shares: it takes a dropped table, and its pages say what is still missing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from app.shell.routing import TABLES_TO_OPEN
from app.widgets.dialogs import ask_open_many
from app.widgets.page import Page
from app.widgets.workspace import Workspace
from core.experiments.described import with_planned_scales
from core.models.preprocessing import Preprocessing
from core.prediction.use import Use
from core.study.modelling import only_curves
from core.tables.choices import Choices
from core.tables.cleaning.findings import rejection_warnings, role_questions
from core.tables.reading.files import file_sources, pasted_source
from core.tables.table import ReadOptions, Source, Table
from core.tables.updating import load, load_finding_curves, run_reading
from core.wording import quoted

LOAD_JOB = "table.load"


def open_table(
    page: Page,
    sources: Sequence[Source],
    options: ReadOptions,
    failed: Callable[[str], object] | None = None,
    finding_curves: bool = True,
) -> None:
    """In place of the table in view."""
    session = page.session

    def done(loaded: tuple[Table, Choices]) -> None:
        table, choices = loaded
        choices = with_planned_scales(choices, session.planning.design)
        settings = replace(session.modelling.settings, preprocessing=Preprocessing())
        fresh = {"results": {}, "curve_results": {}, "picked": {}, "use": Use(), "settings": settings}
        session.edit_modelling(f"Open {table.name}", table=table, choices=choices, **fresh)

    work = partial(run_reading, load_finding_curves if finding_curves else load, (sources, options), sources)
    page.run(LOAD_JOB, work, done, f"Reading {sources[0].name}…", failed=failed)


class TablePage(Page):
    """A page that needs a table with inputs and targets."""

    def has_table(self) -> bool:
        """For `refresh`. Says what is missing, or what the Load step would point out."""
        table, choices = self.session.modelling.table, self.session.modelling.choices
        columns = "Check the columns", partial(self.session.place_requested.emit, "surrogate", "Load")
        if table is None:
            plan = "Plan the runs", partial(self.session.place_requested.emit, "plan", "")
            self.set_headline("There are no runs yet.", "This needs a table, with a row for each run.")
            self.messages.set("table", "Drop it here, or:", "info", ("Open a table…", self._choose_files), plan)
            return False
        if choices.curve_targets and not choices.targets:
            curves = "Predict the curves", partial(self.session.place_requested.emit, "surrogate", "Evaluate")
            self.set_headline("This step cannot work on curves.")
            self.messages.set("table", only_curves(choices.curve_targets), "info", curves, columns)
            return False
        if not (choices.targets and choices.inputs):
            self.set_headline(f"{table.name} needs inputs and a result.")
            self.messages.set("table", "Make what was set an input, and what was measured a target.", "info", columns)
            return False
        remarks = [*role_questions(choices), *rejection_warnings(table, choices)[:1], *table.notes]
        if choices.curve_targets:
            remarks.append(
                f"This step takes only numbers, and leaves out the curve {quoted(choices.curve_targets, 2)}."
            )
        self.messages.set("table", " ".join(remarks), "warning" if choices.doubts else "info", columns)
        return True

    def _choose_files(self) -> None:
        if paths := ask_open_many(self, "Open a table", TABLES_TO_OPEN):
            open_here(self, file_sources(paths))


def open_here(page: Page, sources: Sequence[Source]) -> None:
    """A file that cannot be read as it stands goes to the Load step, which has the options for it."""

    def hand_over(_: str) -> None:
        page.messages.clear(LOAD_JOB)
        page.session.reading_failed.emit(sources)

    open_table(page, sources, ReadOptions(), hand_over)


class TableWorkspace(Workspace):
    def open_paths(self, paths: Sequence[Path]) -> None:
        self.open_sources(file_sources(paths))

    def paste(self) -> None:
        self.open_sources([pasted_source(QGuiApplication.clipboard().text())])

    def open_sources(self, sources: Sequence[Source]) -> None:
        self.go_to(0)
        open_here(self.current_page, sources)

    @property
    def missing_table(self) -> str:
        """Why the steps that need runs cannot be opened yet. Empty if they can."""
        modelling = self.session.modelling
        if modelling.table is None:
            return "Open, drop or paste a table first."
        if not (modelling.targets or modelling.curve_targets):
            return "Give the column to predict the role of target."
        return "" if modelling.choices.inputs else "Give at least one column the role of input."
