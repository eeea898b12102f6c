"""New, open, save, autosave and recovery, with the questions that keep work from being lost."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from app.failures import explain
from app.shell.preferences import set_recent
from app.shell.recovery import RecoveryCopy, abandoned_copies
from app.shell.routing import STUDIES
from app.shell.session import Origin, Session
from app.widgets.controls import finish_typing
from app.widgets.dialogs import ask, ask_save, tell
from app.widgets.messages import Messages
from core.errors import InputError
from core.study.codec import fingerprint
from core.study.file import SUFFIX, open_study, save_study
from core.study.study import Study

AUTOSAVE_SECONDS = 2.0
# A large study is saved less often, so that saving takes at most this share of the time.
AUTOSAVE_SHARE = 0.1


class StudyFiles(QObject):
    """`banner` shows offers of recovery and failed autosaves."""

    saved = Signal()
    _autosaved = Signal(float, object)

    def __init__(self, session: Session, banner: Messages) -> None:
        super().__init__(banner)
        self._session, self._banner = session, banner
        self.may_leave_runs: Callable[[], bool] = lambda: True
        """Asks what is to become of a solver's runs."""
        # One thread, so that writes reach the disk in the order in which they were asked for.
        self._disk = ThreadPoolExecutor(1, "study file")
        self._copy = RecoveryCopy()
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * AUTOSAVE_SECONDS))
        self._timer.timeout.connect(self.autosave)
        self._autosaved.connect(self._after_autosave, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._plan_autosave)

    def new(self) -> bool:
        if not self.may_discard():
            return False
        self._load(Study(), None)
        return True

    def open(self, path: Path) -> bool:
        if not self.may_discard():
            return False
        origin = Origin.of(path.absolute())
        try:
            study = self._wait_for(_read, path)
        except InputError as error:
            tell(self._banner.window(), "The study was not opened.", str(error))
            return False
        set_recent(origin.path)
        self._load(study, origin)
        return True

    def save(self) -> bool:
        if self._session.origin is None:
            return self.save_as()
        path = self._session.origin.path
        if (found := Origin.of(path)).changed and found != self._session.origin:
            headline = f"{path.name} has changed since you opened it."
            text = "Another window or a colleague may have saved it. Replacing it loses their changes."
            answer = ask(self._banner.window(), headline, text, "Save as…", "Replace", "Cancel")
            if answer != "Replace":
                return answer != "Cancel" and self.save_as()
        return self._write(path)

    def save_as(self) -> bool:
        name = str(self._session.origin.path) if self._session.origin else self._session.name + SUFFIX
        path = ask_save(self._banner.window(), "Save study", name, STUDIES)
        return path is not None and self._write(path)

    def may_discard(self) -> bool:
        """Whether the open study may go, after offering to save it."""
        finish_typing()
        if not self.may_leave_runs():
            return False
        if not self._session.modified:
            return True
        text = "A calculation is still running, and will be stopped." if self._session.jobs.busy else ""
        answer = ask(
            self._banner.window(), f"Save the changes to {self._session.name}?", text, "Save", "Don't save", "Cancel"
        )
        return self.save() if answer == "Save" else answer != "Cancel"

    def autosave(self) -> None:
        self._timer.stop()
        if self._session.modified:
            self._disk.submit(self._write_copy, self._copy, self._session.study, self._session.origin)

    def offer_recovery(self) -> None:
        self._banner.clear("recovery")
        for copy in abandoned_copies()[:1]:
            what = f"changes to {copy.origin.path.name}" if copy.origin else "work"
            when = f"{copy.written.day} {copy.written:%B, %H:%M}"
            self._banner.set(
                "recovery",
                f"Grainfit closed with unsaved {what}. There is a copy from {when}.",
                "warning",
                ("Recover", lambda copy=copy: self._recover(copy)),  # type: ignore[misc]
                ("Discard", lambda copy=copy: self._discard(copy)),  # type: ignore[misc]
            )

    def close(self) -> None:
        self._session.changed.disconnect(self._plan_autosave)
        self._timer.stop()
        self._disk.submit(self._copy.discard)
        self._disk.shutdown()

    def _recover(self, copy: RecoveryCopy) -> None:
        if self.may_discard() and copy.claim() and copy.file.exists():
            try:
                self._load(self._wait_for(_read, copy.file), copy.origin, saved=False)
                # It stays on disk as this window's own copy, so a second crash loses nothing either.
                self._copy = copy
            except InputError as error:
                tell(self._banner.window(), "The copy was not recovered.", str(error))
        if self._copy is not copy:
            copy.release()
        self.offer_recovery()

    def _discard(self, copy: RecoveryCopy) -> None:
        answer = ask(self._banner.window(), "Discard the unsaved work?", "This cannot be undone.", "Discard", "Cancel")
        if answer == "Discard" and copy.claim():
            copy.discard()
        self.offer_recovery()

    def _load(self, study: Study, origin: Origin | None, saved: bool = True) -> None:
        self._drop_copy()
        self._session.load(study, origin, saved)

    def _write(self, path: Path) -> bool:
        finish_typing()
        study = self._session.study
        try:
            self._wait_for(save_study, study, path)
        except InputError as error:
            answer = ask(self._banner.window(), str(error), "Your work is still open.", "Save as…", "Cancel")
            return answer != "Cancel" and self.save_as()
        self._session.origin, self._session.saved = Origin.of(path), study
        self._drop_copy()
        self._plan_autosave()
        set_recent(path)
        self.saved.emit()
        self._session.notified.emit(f"Saved {path.name}")
        return True

    def _drop_copy(self) -> None:
        self._disk.submit(self._copy.discard)
        self._banner.clear("autosave")

    def _wait_for(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The window goes on painting meanwhile, but takes no input."""
        loop, future = QEventLoop(), self._disk.submit(function, *arguments)
        poll = QTimer(interval=5)
        poll.timeout.connect(lambda: loop.quit() if future.done() else None)
        poll.start()
        QGuiApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        QGuiApplication.restoreOverrideCursor()
        poll.stop()
        return future.result()

    def _plan_autosave(self) -> None:
        if self._session.modified and not self._timer.isActive():
            self._timer.start()

    def _write_copy(self, copy: RecoveryCopy, study: Study, origin: Origin | None) -> None:
        started, failure = time.monotonic(), None
        try:
            copy.write(study, origin)
        except Exception as error:
            failure = error
        self._autosaved.emit(time.monotonic() - started, failure)

    def _after_autosave(self, seconds: float, error: Exception | None) -> None:
        self._timer.setInterval(round(1000 * max(AUTOSAVE_SECONDS, seconds / AUTOSAVE_SHARE)))
        cause = (explain(error) or "") if error else ""
        text = f"Autosave failed, so save your work yourself. {cause}" if error else ""
        self._banner.set("autosave", text, "warning", ("Save", self.save))
        if error and not cause:
            raise error


def _read(path: Path) -> Study:
    study = open_study(path)
    # The pages ask for fingerprints and intervals, whose first working-out would hold up the window.
    fingerprint(study)
    for surrogate in (each for modelling in study.modellings for each in modelling.surrogates):
        surrogate.interval(surrogate.domain.typical[None])
    return study
