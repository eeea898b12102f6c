"""A study is saved and reopened in the window, every page is drawn, and the report is written."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from app.report.document import report_of
from app.self_test._sample import MEASUREMENT, sample_study
from app.shell.application import application, collect_garbage_in_window_thread
from app.shell.session import Session
from app.shell.workspaces import WORKSPACES
from app.window.main_window import MainWindow
from core.study.calibration_work import CalibrationWork, question_of
from core.study.file import SUFFIX, open_study, save_study
from core.workers.pool import Pool
from core.workers.tasks import Runner


def check(runner: Runner, folder: Path) -> str:
    file = folder / f"sample{SUFFIX}"
    save_study(sample_study(runner, folder), file)
    study = open_study(file)
    if not runner.call(report_of, study).startswith(b"%PDF"):
        raise RuntimeError("The report is not a PDF.")
    collect_garbage_in_window_thread(application())
    faults: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _, error, __: faults.append(error)
    with Pool(warm_modules=()) as pool:
        session = Session(pool)
        window = MainWindow(session)
        try:
            session.load(study)
            pages = _draw_every_page(window)
        finally:
            sys.excepthook, session.saved = usual_hook, session.study
            window.close()
    if faults:
        raise faults[0]
    return f"saved and reopened a study, wrote its PDF, and drew {pages} pages and the manual"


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
    if not window.manual.files:
        raise RuntimeError("The manual is missing.")
    return pages
