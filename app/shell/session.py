"""The open study, its undo history and its running jobs."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.shell.jobs import Jobs
from core.study.study import Study
from core.workers.pool import Pool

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

    @property
    def name(self) -> str:
        """That of the study's file, or else of its data, without a suffix."""
        table = self.study.surrogate.table or self.study.screening.trials.table
        source = table.sources[0].path if table and table.sources else ""
        return self.origin.path.stem if self.origin else Path(source or "Untitled").stem

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    @property
    def modified(self) -> bool:
        return self.study is not self.saved

    def edit(self, description: str, **parts: Any) -> None:
        """A change by the user, which can be undone: `edit("Exclude rows", surrogate=...)`."""
        self.history.push(_Edit(self, description, parts))

    def store(self, **parts: Any) -> None:
        """Keep a result. Undo leaves it in place, where its fingerprint tells whether it is current."""
        self.study = replace(self.study, **parts)
        self.changed.emit()

    def load(self, study: Study, origin: Origin | None = None, saved: bool = True) -> None:
        self.jobs.drop_all()
        self.history.clear()
        self.study, self.origin, self.saved = study, origin, study if saved else None
        self.replaced.emit()
        self.changed.emit()


class _Edit(QUndoCommand):
    """Swaps only the fields that the edit changed, so that results which arrived since are not lost."""

    def __init__(self, session: Session, description: str, parts: dict[str, Any]) -> None:
        super().__init__(description)
        self._session = session
        self._other = {
            name: {
                field.name: getattr(part, field.name)
                for field in fields(part)
                if getattr(part, field.name) is not getattr(getattr(session.study, name), field.name)
            }
            for name, part in parts.items()
        }

    def redo(self) -> None:
        parts = {}
        for name, values in self._other.items():
            part = getattr(self._session.study, name)
            self._other[name] = {field: getattr(part, field) for field in values}
            parts[name] = replace(part, **values)
        self._session.store(**parts)

    def undo(self) -> None:
        self.redo()
