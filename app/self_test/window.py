"""A study is saved and reopened in the window, every page is drawn, and the report is written and previewed."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from app.report.document import preview_of, report_of
from app.self_test._sample import MEASUREMENT, sample_study
from app.shell.application import application, collect_garbage_in_window_thread
from app.shell.session import Session
from app.shell.workspaces import WORKSPACES
from app.window.main_window import MainWindow
from core.study.calibration_work import CalibrationWork, question_of
from core.study.file import SUFFIX, open_study, save_study
from core.workers.pool import Pool
from core.workers.tasks import Runner

PREVIEW_WIDTH = 200


def check(runner: Runner, folder: Path) -> str:
    file = folder / f"sample{SUFFIX}"
    save_study(sample_study(runner, folder), file)
    study = open_study(file)
    if not runner.call(report_of, study).startswith(b"%PDF"):
        raise RuntimeError("The report is not a PDF.")
    if QImage.fromData(runner.call(preview_of, study, PREVIEW_WIDTH).pictures[0]).width() != PREVIEW_WIDTH:
        raise RuntimeError("The report has no preview.")
    collect_garbage_in_window_thread(application())
    faults: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _, error, __: faults.append(error)
    with Pool(warm_modules=()) as pool:
        session = Session(pool)
        window = MainWindow(session)
        try:
            session.load(study)
            pages = _draw_every_page(window)
            _open_manual(window)
        finally:
            sys.excepthook, session.saved = usual_hook, session.study
            window.close()
    if faults:
        raise faults[0]
    return f"saved and reopened a study, wrote and previewed its PDF, and drew {pages} pages and the manual"


def _draw_every_page(window: MainWindow) -> int:
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.show()
    pages = 0
    for name in WORKSPACES:
        if name == "calibration":
            question = question_of(MEASUREMENT, window.session.study.in_view)
            window.session.store(calibration=CalibrationWork(question=question))
        workspace = window.show_workspace(name)
        for index, step in enumerate(workspace.steps):
            if reason := workspace.blocker(index):
                raise RuntimeError(f"{step.title} does not open: {reason}")
            workspace.go_to(index)
            while window.session.jobs.busy:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            window.grab()
            pages += 1
    return pages


def _open_manual(window: MainWindow) -> None:
    manual = window.manual
    for index, file in enumerate(manual.files):
        manual.contents.setCurrentRow(index)
        if manual.reader.document().isEmpty():
            raise RuntimeError(f"The manual lacks {file.name}.")
