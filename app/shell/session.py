"""The open study, its undo history and its running jobs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from app.shell.history import Edit
from app.shell.jobs import Jobs
from app.widgets.controls import finish_typing
from core.study.experiment import Planning, Screening
from core.study.modelling import Modelling
from core.study.study import Study
from core.workers.pool import Pool

if TYPE_CHECKING:
    from core.study.calibrating import Calibrating
    from core.study.optimising import Optimising

UNDO_STEPS = 100


@dataclass(frozen=True)
class Origin:
    """The study's own file, and its time of last change when it was read or written."""

    path: Path
    changed: int

    @staticmethod
    def of(path: Path) -> "Origin":
        try:
            return Origin(path, path.stat().st_mtime_ns)
        except OSError:
            return Origin(path, 0)


class Session(QObject):
    changed = Signal()
    """The study is a new value."""
    replaced = Signal()
    """Another study was opened. `changed` follows."""
    table_switched = Signal()
    """Another of the study's tables came into view, or it gained or lost its solver. `changed` follows."""
    place_requested = Signal(str, str)
    """A workspace's key, and the title of a step or nothing."""
    reading_failed = Signal(object)
    """Sources for the Load step to take over."""
    deck_chosen = Signal(Path)
    """A solver's input file, or a campaign file."""
    table_chosen = Signal(Path)
    """A file to add to the study as a further table."""
    report_requested = Signal()
    notified = Signal(str)
    """A passing remark for the user, such as "Saved runs.csv"."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.jobs = Jobs(pool, self)
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.study = Study()
        self.saved: Study | None = self.study
        self.origin: Origin | None = None
        self._optimising: Optimising | None = None
        self._calibrating: Calibrating | None = None

    @property
    def name(self) -> str:
        """That of the study's file, or else of its data, without a suffix."""
        table = self.modelling.table
        source = table.sources[0].path if table and table.sources else ""
        source = solving.folder if (solving := self.planning.solving) else source
        return self.origin.path.stem if self.origin else Path(source or "Untitled").stem

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    @property
    def modified(self) -> bool:
        return self.study is not self.saved

    @property
    def planning(self) -> Planning:
        """Of the table in view, as are the next three."""
        return self.study.planning

    @property
    def modelling(self) -> Modelling:
        return self.study.modelling

    @property
    def screening(self) -> Screening:
        return self.study.screening

    @property
    def optimising(self) -> "Optimising":
        # The first frame need not wait for this import, or the next.
        from core.study.optimising import Optimising

        if self._optimising is None or self._optimising.experiment is not self.study.experiment:
            self._optimising = Optimising(self.study.experiment)
        return self._optimising

    @property
    def calibrating(self) -> "Calibrating":
        from core.study.calibrating import Calibrating

        if self._calibrating is None or self._calibrating.study is not self.study:
            self._calibrating = Calibrating(self.study)
        return self._calibrating

    def edit_study(self, description: str, study: Study) -> None:
        """A change by the user, which can be undone."""
        self.history.push(Edit(description, study, lambda: self.study, self._take))

    def edit(self, description: str, **parts: Any) -> None:
        """The same for some parts: `edit("Change the title", report=...)`."""
        self.edit_study(description, self.study.with_parts(**parts))

    def edit_planning(self, description: str, **fields: Any) -> None:
        self.edit(description, planning=replace(self.planning, **fields))

    def edit_modelling(self, description: str, **fields: Any) -> None:
        self.edit(description, modelling=replace(self.modelling, **fields))

    def edit_settings(self, description: str, **fields: Any) -> None:
        self.edit_modelling(description, settings=replace(self.modelling.settings, **fields))

    def edit_screening(self, description: str, **fields: Any) -> None:
        self.edit(description, screening=replace(self.screening, **fields))

    def store(self, **parts: Any) -> None:
        """Keep a result. Undo leaves it in place, where its fingerprint tells whether it is current."""
        self._take(self.study.with_parts(**parts))

    def store_shown(self, **fields: Any) -> None:
        """What a chart was set to show, for the report and for the next time that the study is opened."""
        options = self.study.report
        if (shown := replace(options.shown, **fields)) != options.shown:
            self.store(report=replace(options, shown=shown))

    def store_modelling(self, **fields: Any) -> None:
        self.store(modelling=replace(self.modelling, **fields))

    def store_screening(self, **fields: Any) -> None:
        self.store(screening=replace(self.screening, **fields))

    def view_table(self, name: str) -> None:
        finish_typing()
        self.store(in_view=name)

    def load(self, study: Study, origin: Origin | None = None, saved: bool = True) -> None:
        self.jobs.drop_all()
        self.history.clear()
        self.study, self.origin, self.saved = study, origin, study if saved else None
        self.replaced.emit()
        self.changed.emit()

    def _take(self, study: Study) -> None:
        # A job's result belongs to the table that it was started on.
        if switched := study.in_view != self.study.in_view:
            self.jobs.drop_all()
        switched |= (study.planning.solving is None) != (self.planning.solving is None)
        self.study = study
        if switched:
            self.table_switched.emit()
        self.changed.emit()
