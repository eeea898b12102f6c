"""The open study, its undo history and its running jobs."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import reduce
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.shell.jobs import Jobs
from core.study.modelling import Modelling
from core.study.study import Study
from core.workers.pool import Pool

UNDO_STEPS = 100
Place = tuple[str, ...]
"""The names of the fields that lead from a study to a value."""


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
        self._other = dict(_changes(session.study, replace(session.study, **parts)))

    def redo(self) -> None:
        study = self._session.study
        for place, value in self._other.items():
            self._other[place] = reduce(getattr, place, study)
            study = _with(study, place, value)
        self._session.store(**{part: getattr(study, part) for part, *_ in self._other})

    def undo(self) -> None:
        self.redo()


def _changes(old: Any, new: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """The changed fields of the study's parts, and of any modelling that one of those holds."""
    for name in (field.name for field in fields(new)):
        before, after = getattr(old, name), getattr(new, name)
        if not place or isinstance(after, Modelling):
            yield from _changes(before, after, (*place, name))
        elif after is not before:
            yield (*place, name), after


def _with(whole: Any, place: Place, value: Any) -> Any:
    return replace(whole, **{place[0]: _with(getattr(whole, place[0]), place[1:], value)}) if place else value
