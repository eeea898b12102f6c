"""Adding runs, confirming how they are read, and the list of those in the study."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path

from PySide6.QtCore import Signal

from app.force_chains.load.confirmation import Change, Confirmation, ask_history
from app.force_chains.page import ContactsPage
from app.force_chains.wording import brief, without_options
from app.shell.session import Session
from app.widgets import dialogs
from app.widgets.controls import button
from app.widgets.layout import Card, Scrolled, column, panel, row
from app.widgets.table import DataTable, ViewColumn
from app.widgets.text import Label
from core.contacts.reading.checks import limitations, problem
from core.contacts.reading.files.strains import with_history
from core.contacts.reading.loading import read_each, read_runs
from core.contacts.reading.survey import Survey, survey_runs
from core.contacts.run import Run
from core.errors import InputError
from core.numbers import counted
from core.study.contacts import MOST_RUNS, Contacts
from core.workers.tasks import Runner
from resources import RESOURCES

JOB = "contacts.load"
EXAMPLE = RESOURCES / "examples" / "biaxial"
FORMATS = (
    "Grainfit reads LAMMPS and LIGGGHTS dumps, MercuryDPM, VTK and PeGS files, and tables of contacts or particles "
    "from PFC, EDEM or a scan. Centres and radii are enough to find the contacts."
)


class LoadPage(ContactsPage):
    pending_changed = Signal()
    finished = Signal(str)
    """Everything that was dropped has been read. With the key of the first run."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pending: list[Survey] = []
        """Waiting to be confirmed. The first is on show, and speaks for those that read like it."""
        self.problem = ""
        self._changes: list[Change] = []
        """Made since `pending` was checked."""
        self._once_checked: Callable[[], None] | None = None
        self.folder_button = button(
            "Add a folder…", self._ask_folder, tip="The folder of one run, or one that holds several"
        )
        self.files_button = button("Add files…", self._ask_files)
        self.example_button = button("Try the biaxial example", self.open_example, "link")
        self.strains_button = button(
            "Add strains…", self._ask_strains, tip="Label the selected runs' frames from a table of steps and strains"
        )
        self.remove_button = button("Remove run", self._remove)
        self.table, self.about = DataTable(), Label()
        self.table.setAccessibleName("Runs")
        self.table.rows_selected.connect(self._describe)
        self.table.edited.connect(self._rename)
        self._card = Card("", Scrolled(column(self.about, None)))
        buttons = row(
            self.folder_button, self.files_button, self.example_button, None, self.strains_button, self.remove_button
        )
        listing = column(buttons, self.table, self._card, None)
        listing.setStretch(2, 100)
        self._listing = panel(listing)
        self.confirmation = Confirmation(self._change, partial(self.messages.set, "typed"))
        self.read_button = button("Read, then add more", self.confirm)
        self.skip_button = button("Do not read", self._skip)
        self._confirming = panel(column(self.confirmation, row(self.read_button, self.skip_button, None)))
        self.body.addWidget(self._listing)
        self.body.addWidget(self._confirming)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Files that come while a run cannot be read are taken as what it lacks."""
        waiting = self.pending[bool(self.problem) :]
        if self.problem and not any(path.is_dir() for path in paths):
            paths = [*self.pending[0].paths, *paths]
        self._work(lambda: [*survey_runs(paths), *waiting], "Looking at the files…")

    def open_example(self) -> None:
        self.run(JOB, lambda runner: read_runs([EXAMPLE], runner), self._add_example, "Reading the example…")

    @property
    def can_confirm(self) -> bool:
        """Also while a change is being checked: leaving a field for the button starts such a check."""
        return not self.problem and (bool(self._changes) or not self.session.jobs.running(JOB))

    def confirm(self, move_on: bool = False) -> None:
        if not self.confirmation.take_typing():
            return
        if self._changes:
            self._once_checked = partial(self.confirm, move_on)
            return
        batch = self._batch
        if len(self.contacts.runs) + len(batch) > MOST_RUNS:
            self.messages.set(JOB, f"A study holds up to {MOST_RUNS} runs. Remove some, or add fewer at a time.")
            return

        def done(runs: list[Run]) -> None:
            self._add(runs)
            self._drop(batch)
            if move_on and not self.pending:
                self.finished.emit(runs[0].key)

        self.run(JOB, lambda runner: read_each([one.confirmed() for one in batch], runner), done, "Reading…")

    def refresh(self) -> None:
        self._listing.setVisible(not self.pending)
        self._confirming.setVisible(bool(self.pending))
        self.messages.clear("problem", "doubts", "limits")
        if self.pending:
            self._show_pending(self.pending[0])
        else:
            self._show_runs(self.contacts.runs)

    @property
    def _batch(self) -> list[Survey]:
        return [survey for survey in self.pending if survey.reads_like(self.pending[0])]

    def _show_pending(self, survey: Survey) -> None:
        others = len(self._batch) - 1
        names = brief(survey.name) + (f" and {counted(others, 'more run')} like it" if others else "")
        self.set_headline(
            f"Is this how to read {names}?", "Check what each column means, and click a meaning to change it."
        )
        self.messages.set("problem", without_options(self.problem), "error", ("Add files…", self._ask_files))
        self.messages.set("doubts", without_options(" ".join(survey.doubts)), "warning")
        self.messages.set("limits", "" if self.problem else " ".join([*survey.notes, *limitations(survey)]), "info")
        self.confirmation.show_survey(survey)
        self.read_button.setEnabled(not self.problem)

    def _show_runs(self, runs: tuple[Run, ...]) -> None:
        for widget in (self.table, self._card, self.strains_button, self.remove_button):
            widget.setVisible(bool(runs))
        self.example_button.setVisible(not runs)
        if not runs:
            self.set_headline("Drop a run's folder here, or its files.", FORMATS)
            return
        self.set_headline(
            f"The study holds {counted(len(runs), 'run')}.",
            "Drop another folder to compare with it. The frames are saved in the study, so it opens without the files.",
        )
        fullest = [run.fullest for run in runs]
        self.table.set_columns(
            [
                ViewColumn("Run", [run.name for run in runs], editable=True, tip="Double-click a name to change it"),
                ViewColumn("Sample", [f"{run.dimensions}D" for run in runs]),
                ViewColumn("Forces", [_forces_held(run) for run in runs]),
                ViewColumn("Strains", ["yes" if run.has_strain else "no" for run in runs]),
                ViewColumn("Frames", [len(run.frames) for run in runs]),
                ViewColumn("Particles", [None if one.particles is None else len(one.particles) for one in fullest]),
                ViewColumn("Contacts, at most", [int((~one.contacts.at_wall).sum()) for one in fullest]),
                ViewColumn("Size [MB]", [sum(frame.nbytes for frame in run.frames) / 1e6 for run in runs], digits=2),
            ]
        )
        self.table.fit_height(7)
        self.table.select_rows(self.table.selected_rows() or [len(runs) - 1], scroll=False)
        self._describe(self.table.selected_rows())

    def _describe(self, rows: list[int]) -> None:
        self.strains_button.setEnabled(bool(rows))
        self.remove_button.setEnabled(bool(rows))
        if not rows:
            return
        run = self.contacts.runs[rows[0]]
        readings = [f"{one.label}, read from {one.reading.basis}: {one.reading.summary}." for one in run.origins]
        self._card.title.show_text(f"How {run.name} was read")
        self.about.setText("\n\n".join([*run.notes, *readings]))

    def _work(self, make: Callable[[], list[Survey]], message: str) -> None:
        def work(_: Runner) -> tuple[list[Survey], str]:
            surveys = make()
            return surveys, problem(surveys[0]) if surveys else ""

        self.run(JOB, work, self._set_pending, message, cancelled=self._give_up, failed=self._give_up)

    def _set_pending(self, result: tuple[list[Survey], str]) -> None:
        (self.pending, self.problem), waiting = result, self._once_checked
        self._changes, self._once_checked = [], None
        self.refresh()
        self.pending_changed.emit()
        if waiting and self.pending and not self.problem:
            waiting()

    def _give_up(self, _: object) -> None:
        """The fields go back to what will be read."""
        self._once_checked = None
        self._set_pending((self.pending, self.problem))

    def _change(self, change: Change) -> None:
        """It replaces the check of the changes before it, so those are made again."""
        pending, changes = self.pending, [*self._changes, change]
        self._changes = changes

        def changed(survey: Survey) -> Survey:
            return reduce(lambda so_far, each: each(so_far), changes, survey)

        self._work(lambda: [changed(one) if one.reads_like(pending[0]) else one for one in pending], "Checking…")

    def _drop(self, surveys: list[Survey]) -> None:
        rest = [survey for survey in self.pending if all(survey is not other for other in surveys)]
        if rest:
            self._work(lambda: rest, "Checking…")
        else:
            self._set_pending(([], ""))

    def _skip(self) -> None:
        self.session.jobs.drop(JOB)
        self.messages.clear(JOB, "typed")
        self.confirmation.forget_typing()
        self._once_checked = None
        self._drop(self._batch)

    def _add(self, runs: list[Run]) -> None:
        contacts = self.contacts
        try:
            for run in runs:
                contacts = contacts.with_run(run)
        except InputError as error:
            self.messages.set(JOB, str(error))
        if contacts is self.contacts:
            self.session.notified.emit("Nothing new was added")
        else:
            self.edit("Add runs", runs=contacts.runs)

    def _add_example(self, runs: list[Run]) -> None:
        self._add(runs)
        self.finished.emit(runs[0].key)

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "The folder of a run, or of several"):
            self.open_paths([folder])

    def _ask_files(self) -> None:
        if paths := dialogs.ask_open_many(self, "The contact and particle files of a run", "All files (*)"):
            self.open_paths(paths)

    def _ask_strains(self) -> None:
        runs = [self.contacts.runs[position] for position in self.table.selected_rows()]
        if path := ask_history(self):
            self.run(JOB, lambda _: [with_history(run, path) for run in runs], self._label, "Reading the strains…")

    def _label(self, runs: list[Run]) -> None:
        self.session.edit("Add strains", contacts=reduce(Contacts.updated, runs, self.contacts))

    def _remove(self) -> None:
        contacts = self.contacts
        for position in self.table.selected_rows():
            contacts = contacts.without(self.contacts.runs[position])
        self.session.edit("Remove run", contacts=contacts)

    def _rename(self, position: int, _: int, name: str) -> None:
        self.session.edit("Rename run", contacts=self.contacts.renamed(self.contacts.runs[position], name))


def _forces_held(run: Run) -> str:
    return "yes" if run.has_forces else "no" if run.fullest.contacts.xy_forces is None else "x and y only"
