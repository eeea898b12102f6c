"""What every page has: a headline, messages, jobs with progress, and a body that follows the study."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from app.shell.jobs import Job, Work
from app.shell.session import Session
from app.widgets.headline import Headline
from app.widgets.layout import Scrolled, column
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.progress import ProgressStrip
from core.workers.tasks import Progress, Runner


class Page(QFrame):
    """Subclasses fill `body` once, and draw `session.study` in `refresh`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.headline = Headline()
        self.detail = self.headline.detail
        self.messages = Messages()
        self.strips: dict[str, ProgressStrip] = {}
        self.progress = column()
        """Holds the strips. A workspace shows it in its footer."""
        self.body = column()
        titles = column(self.headline, self.detail)
        titles.setSpacing(3)
        self._layout = column(titles, self.messages, Scrolled(self.body))
        self._layout.setStretch(2, 1)
        self.setLayout(self._layout)
        self.progress_panel = QWidget(self)
        self.progress_panel.setLayout(self.progress)
        self._layout.addWidget(self.progress_panel)
        self._stale = True
        self._refreshing = False
        session.changed.connect(self._follow_study)

    def refresh(self) -> None:
        """Called when the page comes into view, and whenever the study changes while it is in view."""

    def set_headline(self, text: str, detail: str = "") -> None:
        self.headline.show_text(text, detail)

    def run(
        self,
        name: str,
        work: Work,
        done: Callable[[Any], object],
        message: str = "Working…",
        partial: Callable[[Any], object] | None = None,
        cancelled: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        keep_message: bool = False,
    ) -> None:
        """Run `work(runner)` in a thread, in place of any job of this name, and hand its result to `done`.

        Bad input shows as the message `name`. `partial` gets each result so far, and `cancelled` the last, or None.
        The work's own reports replace `message`, unless it is to be kept.
        """
        jobs = self.session.jobs
        jobs.drop(name)
        self.messages.clear(name)
        strip = self.strips[name] = ProgressStrip(message, lambda: jobs.cancel(name))

        def show_progress(progress: Progress) -> None:
            strip.show_progress(Progress(progress.fraction, message) if keep_message else progress)
            if partial and progress.partial is not None:
                partial(progress.partial)

        def show_failure(text: str) -> None:
            self.messages.set(name, text)
            if failed:
                failed(text)

        def remove_strip() -> None:
            self.strips.pop(name).deleteLater()
            self._show_first_strip()

        self.progress.addWidget(strip)
        self._show_first_strip()
        jobs.start(name, work, Job(done, show_failure, show_progress, cancelled, remove_strip))

    def run_saving(self, name: str, path: Path, write: Work) -> None:
        def save(runner: Runner) -> None:
            from app.shell.receipts import keep_receipt

            write(runner)
            keep_receipt(path)

        self.run(name, save, lambda _: self.session.notified.emit(f"Saved {path.name}"), "Saving…")

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._follow_study()

    def _show_first_strip(self) -> None:
        first = next(iter(self.strips.values()), None)
        for strip in self.progress_panel.findChildren(ProgressStrip):
            strip.setVisible(strip is first)

    def _follow_study(self) -> None:
        # A refresh that stores something must not be entered again before it has ended.
        self._stale = True
        while self._stale and self.isVisible() and not self._refreshing:
            self._stale, self._refreshing = False, True
            try:
                self.refresh()
            finally:
                self._refreshing = False
            # Now, or the charts would first be drawn at the size that they had under the old headline.
            self._layout.activate()
