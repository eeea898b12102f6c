"""The dialog that asks how the report should look, and writes it in a worker."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from app.report.logo import read_logo
from app.shell.jobs import Job
from app.shell.session import Session
from app.widgets import dialogs
from app.widgets.controls import Choice, button
from app.widgets.layout import column, form, row
from app.widgets.messages import Messages
from app.widgets.progress import ProgressStrip
from app.widgets.text import Label
from core.atomic import replacing
from core.errors import InputError
from core.study.codec import fingerprint
from core.study.modelling_steps import finished, is_finished
from core.study.study import Study
from core.workers.tasks import Progress, Runner

JOB = "report"
WRITING = "Writing the report…"


def save_report(session: Session, parent: QWidget) -> "ReportDialog":
    dialog = ReportDialog(session, parent)
    dialog.open()
    return dialog


def _report_of(study: Study) -> bytes:
    # Imported here, so that only the worker loads every chapter.
    from app.report.document import report_of

    return report_of(study)


class ReportDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("PDF report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, options = session, session.study.report
        self._logo, self._path = options.logo, Path()
        self._waiting = False
        self.title = QLineEdit(options.title, placeholderText="Optional")
        self.author = QLineEdit(options.author, placeholderText="Optional")
        self.title.setMinimumWidth(420)
        self.paper = Choice(("A4", "Letter"))
        self.paper.set_value(options.paper)
        self.preview = Label()
        self.logo_button = button("Choose…", self._choose_logo)
        self.no_logo_button = button("Remove", self._remove_logo, "link")
        self.messages = Messages()
        self.progress = ProgressStrip(WRITING, self.reject)
        self.save_button = button("Save PDF…", self._save, "primary")
        self.close_button = button("Close", self.reject)
        logo = row(self.preview, self.logo_button, self.no_logo_button, None)
        fields = form(("Title", self.title), ("Author", self.author), ("Logo", logo), ("Paper", row(self.paper, None)))
        about = Label(
            "A first page for a manager, then the data, methods and plots of every workspace that has results.", "muted"
        )
        layout = column(
            about, fields, self.messages, self.progress, None, row(None, self.save_button, self.close_button)
        )
        layout.setContentsMargins(20, 16, 20, 16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.save_button.setDefault(True)
        self._show_logo()
        self._show_busy(False)
        if not session.jobs.busy and session.study.is_empty:
            self.messages.set(JOB, "There is nothing to report yet. Open a table, dumps or an example first.", "info")
            self.save_button.setEnabled(False)
        # Queued, since a job hands over its result, and may start another, after it has ended.
        session.jobs.changed.connect(self._start_when_idle, Qt.ConnectionType.QueuedConnection)

    def reject(self) -> None:
        self._waiting = False
        self._session.jobs.drop(JOB)
        self._keep_options()
        super().reject()

    def _keep_options(self) -> None:
        before = self._session.study.report
        options = replace(
            before, title=self.title.text(), author=self.author.text(), logo=self._logo, paper=self.paper.value()
        )
        if fingerprint(options) != fingerprint(before):
            self._session.edit("Change the report's options", report=options)

    def _choose_logo(self) -> None:
        if path := dialogs.ask_open(self, "Choose a logo", "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.svg)"):
            try:
                self._logo = read_logo(path)
                self.messages.clear()
            except InputError as error:
                self.messages.set("logo", str(error))
            self._show_logo()

    def _remove_logo(self) -> None:
        self._logo = None
        self._show_logo()

    def _show_logo(self) -> None:
        picture = QPixmap()
        if self._logo is not None and picture.loadFromData(self._logo.tobytes()):
            mode = Qt.AspectRatioMode.KeepAspectRatio
            self.preview.setPixmap(picture.scaled(120, 32, mode, Qt.TransformationMode.SmoothTransformation))
        for widget in (self.preview, self.no_logo_button):
            widget.setVisible(self._logo is not None)

    def _save(self) -> None:
        self._keep_options()
        if not (path := dialogs.ask_save(self, "Save the report", f"{self._session.name}.pdf", "PDF (*.pdf)")):
            return
        self._path, self._waiting = path, True
        self.messages.clear()
        self._show_busy(True)
        self._say("Waiting for the results…")
        self._start_when_idle()

    def _start_when_idle(self) -> None:
        """Results that are on their way belong in the report, as do the tests and explanations that are still due."""
        if not self._waiting or self._session.jobs.busy:
            return
        self._waiting, study = False, self._session.study
        if is_finished(study):
            self._write(study)
        else:
            job = Job(self._keep_and_write, self._failed, lambda progress: self._say(progress.message))
            self._session.jobs.start(JOB, partial(finished, study), job)

    def _keep_and_write(self, study: Study) -> None:
        self._session.store(experiments=study.experiments)
        self._write(study)

    def _write(self, study: Study) -> None:
        path = self._path

        def write(runner: Runner) -> None:
            content = runner.call(_report_of, study)
            with replacing(path) as file:
                file.write(content)

        self._say(WRITING)
        self._session.jobs.start(JOB, write, Job(self._saved, self._failed))

    def _say(self, message: str) -> None:
        self.progress.show_progress(Progress(0, message))

    def _show_busy(self, busy: bool) -> None:
        self.progress.setVisible(busy)
        self.save_button.setEnabled(not busy)

    def _saved(self, _: None) -> None:
        self._show_busy(False)
        self.messages.set(JOB, f"Saved {self._path.name}.", "good", ("Open it", self._open))
        self.close_button.setDefault(True)
        self.close_button.setFocus()

    def _failed(self, message: str) -> None:
        self._show_busy(False)
        self.messages.set(JOB, message)

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))
        self.reject()
