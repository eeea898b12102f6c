"""The dialog in which the report is put together. A worker draws its preview, and writes it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from app.report.logo import read_logo
from app.report.page_view import PAGE_WIDTH, PageView
from app.report.preview import Preview
from app.report.section_list import SectionList
from app.report.zooms import Zooms, zooms_in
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
from core.numbers import counted
from core.study.codec import fingerprint
from core.study.modelling_steps import finished, is_finished
from core.study.report_options import ReportOptions
from core.study.study import Study
from core.workers.tasks import Progress, Runner

JOB = "report"
WRITING = "Writing the report…"
TYPING_PAUSE = 400
"""In milliseconds: the preview waits so long for the next key or tick."""
SIZE = (1060, 660)


def save_report(session: Session, parent: QWidget) -> "ReportDialog":
    dialog = ReportDialog(session, parent)
    dialog.open()
    return dialog


def _report_of(study: Study, zooms: Zooms) -> bytes:
    # Imported here, so that only the worker loads every chapter.
    from app.report.document import report_of

    return report_of(study, zooms)


def _preview_of(study: Study, width: int, zooms: Zooms) -> Preview:
    from app.report.document import preview_of

    return preview_of(study, width, zooms)


class ReportDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("PDF report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, options = session, session.study.report
        self._logo, self._path, self._zooms = options.logo, Path(), zooms_in(parent)
        self._wants_file = self._wants_preview = False
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._pause.timeout.connect(self._ask_preview)
        self.title = QLineEdit(options.title, placeholderText="Optional")
        self.author = QLineEdit(options.author, placeholderText="Optional")
        self.paper = Choice(("A4", "Letter"), lambda _: self._changed())
        self.paper.set_value(options.paper)
        self.sections, self.pages, self.length = SectionList(options), PageView(), Label(role="muted", wrap=False)
        self.logo_picture = Label()
        self.logo_button = button("Choose…", self._choose_logo)
        self.no_logo_button = button("Remove", self._remove_logo, "link")
        self.messages = Messages()
        self.progress = ProgressStrip(WRITING, self.reject)
        self.save_button = button("Save PDF…", self._save, "primary")
        self.close_button = button("Close", self.reject)
        self._lay_out()
        for edited in (self.title.textEdited, self.author.textEdited, self.sections.changed):
            edited.connect(self._changed)
        self.sections.picked.connect(self.pages.scroll_to)
        self._show_logo()
        self._show_busy(False)
        # Queued, since a job hands over its result, and may start another, after it has ended.
        session.jobs.changed.connect(self._start_when_idle, Qt.ConnectionType.QueuedConnection)
        if not session.jobs.busy and session.study.is_empty:
            self.messages.set(JOB, "There is nothing to report yet. Open a table, dumps or an example first.", "info")
            self.save_button.setEnabled(False)
        else:
            self._ask_preview()

    def _lay_out(self) -> None:
        logo = row(self.logo_picture, self.logo_button, self.no_logo_button, None)
        fields = form(("Title", self.title), ("Author", self.author), ("Logo", logo))
        choices = column(fields, self.sections, self.messages, self.progress)
        choices.setStretch(1, 1)
        halves = row(choices, self.pages)
        halves.setStretch(0, 2)
        halves.setStretch(1, 3)
        layout = column(halves, row("Paper", self.paper, None, self.length, self.save_button, self.close_button))
        layout.setContentsMargins(20, 16, 20, 16)
        self.setLayout(layout)
        self.save_button.setDefault(True)
        dialogs.resize_within_screen(self, *SIZE)

    def reject(self) -> None:
        self._wants_file = self._wants_preview = False
        self._pause.stop()
        self._session.jobs.drop(JOB)
        self._keep_options()
        super().reject()

    def _options(self) -> ReportOptions:
        return replace(
            self._session.study.report,
            title=self.title.text(),
            author=self.author.text(),
            logo=self._logo,
            paper=self.paper.value(),
            sections=dict(self.sections.ticks),
            comments=dict(self.sections.comments),
        )

    def _keep_options(self) -> None:
        if fingerprint(options := self._options()) != fingerprint(self._session.study.report):
            self._session.edit("Change the report's options", report=options)

    def _choose_logo(self) -> None:
        if path := dialogs.ask_open(self, "Choose a logo", "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.svg)"):
            try:
                self._logo = read_logo(path)
                self.messages.clear()
            except InputError as error:
                self.messages.set("logo", str(error))
            self._show_logo()
            self._changed()

    def _remove_logo(self) -> None:
        self._logo = None
        self._show_logo()
        self._changed()

    def _show_logo(self) -> None:
        picture = QPixmap()
        if self._logo is not None and picture.loadFromData(self._logo.tobytes()):
            mode = Qt.AspectRatioMode.KeepAspectRatio
            self.logo_picture.setPixmap(picture.scaled(64, 28, mode, Qt.TransformationMode.SmoothTransformation))
        for widget in (self.logo_picture, self.no_logo_button):
            widget.setVisible(self._logo is not None)

    def _changed(self) -> None:
        if not self._session.study.is_empty:
            self.length.setText("Drawing the preview…")
            self._pause.start()

    def _ask_preview(self) -> None:
        self._wants_preview = True
        self.length.setText("Drawing the preview…")
        self._start_when_idle()

    def _save(self) -> None:
        self._keep_options()
        if not (path := dialogs.ask_save(self, "Save the report", f"{self._session.name}.pdf", "PDF (*.pdf)")):
            return
        self._path, self._wants_file = path, True
        self.messages.clear()
        self._show_busy(True)
        self._say(WRITING if self._session.jobs.running(JOB) else "Waiting for the results…")
        self._start_when_idle()

    def _start_when_idle(self) -> None:
        """Results that are on their way belong in the report, as do the tests and explanations that are still due.

        A preview that is out of date is left to end: stopping it would cost its worker, which is slow to replace.
        """
        if not (self._wants_file or self._wants_preview) or self._session.jobs.busy:
            return
        study = replace(self._session.study, report=self._options())
        if not is_finished(study):
            job = Job(self._keep_finished, self._gave_up, lambda progress: self._say(progress.message))
            self._session.jobs.start(JOB, partial(finished, study), job)
        elif self._wants_file:
            self._write(study)
        else:
            self._draw(study)

    def _keep_finished(self, study: Study) -> None:
        self._session.store(experiments=study.experiments)
        # It is as finished as it can be, even if a model could not be tested.
        (self._write if self._wants_file else self._draw)(replace(study, report=self._options()))

    def _draw(self, study: Study) -> None:
        self._wants_preview, width = False, round(PAGE_WIDTH * max(self.devicePixelRatioF(), 1.5))

        def draw(runner: Runner) -> tuple[Preview, list[QImage]]:
            preview = runner.call(_preview_of, study, width, self._zooms)
            return preview, [QImage.fromData(picture) for picture in preview.pictures]

        self._session.jobs.start(JOB, draw, Job(lambda drawn: self._show_preview(*drawn), self._gave_up))

    def _show_preview(self, preview: Preview, pictures: list[QImage]) -> None:
        self.pages.show_pages(pictures)
        self.sections.show_entries(preview.entries)
        if not (self._wants_preview or self._pause.isActive()):
            shown = f", of which {len(pictures)} are shown" * (len(pictures) < preview.page_count)
            self.length.setText(counted(preview.page_count, "page") + shown)

    def _write(self, study: Study) -> None:
        self._wants_file, path = False, self._path

        def write(runner: Runner) -> None:
            content = runner.call(_report_of, study, self._zooms)
            with replacing(path) as file:
                file.write(content)

        self._say(WRITING)
        self._session.jobs.start(JOB, write, Job(self._saved, self._failed))

    def _say(self, message: str) -> None:
        self.progress.show_progress(Progress(0, message))
        self.progress.setVisible(not self.save_button.isEnabled())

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

    def _gave_up(self, message: str) -> None:
        """What stops the preview would stop the file too."""
        self._wants_file = self._wants_preview = False
        self.length.setText("")
        self._failed(message)

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))
        self.reject()
