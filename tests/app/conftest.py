"""Fixtures for the real window. pytest-qt itself fails a test on an exception in a slot."""

import gc
import multiprocessing
import threading
from collections import deque

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from app.shell.application import application
from app.shell.session import Session
from app.widgets.theme import THEME
from app.window.main_window import MainWindow
from core.study.codec import decode, encode, fingerprint
from core.study.study import Study
from tests.app.headlines import headlines_that_fit

PATIENCE_SECONDS = 180
LAPTOP = (1366, 700)


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("GRAINFIT_DATA", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_collecting_in_other_threads():
    """As in the program: a job's thread that deletes an earlier test's widgets can crash or hang Qt."""
    gc.disable()
    yield
    gc.enable()


class Answers:
    """What the user will do in the next dialogs: append paths to `files` and button texts to `buttons`."""

    def __init__(self):
        self.files, self.buttons, self.asked = deque(), deque(), []

    def file(self, *_):
        return str(self.files.popleft() or "")

    def several_files(self, *_):
        paths = self.files.popleft() or []
        return [str(path) for path in (paths if isinstance(paths, list) else [paths])], ""

    def click(self, box):
        self.asked.append(f"{box.text()} {box.informativeText()}")
        buttons = {button.text(): button for button in box.buttons()}
        assert self.buttons or len(buttons) == 1, f"Unexpected question: {box.text()}"
        buttons[self.buttons.popleft() if len(buttons) > 1 else next(iter(buttons))].click()


@pytest.fixture
def answers(monkeypatch):
    answers = Answers()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (answers.file(), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (answers.file(), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", answers.several_files)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", answers.file)
    monkeypatch.setattr(QMessageBox, "exec", lambda box: answers.click(box))
    return answers


@pytest.fixture
def session(qtbot, pool, answers):
    threads = set(threading.enumerate())
    session = Session(pool)
    with headlines_that_fit():
        yield session
    session.jobs.drop_all()
    session.jobs.wait(PATIENCE_SECONDS)
    assert not [thread for thread in set(threading.enumerate()) - threads if thread.is_alive()], "leaked a thread"
    assert len(multiprocessing.active_children()) <= pool.size, "leaked a process"
    assert fingerprint(decode(*encode(session.study), Study)) == fingerprint(session.study), "cannot be saved"
    if THEME.dark:
        THEME.apply(dark=False)
    THEME.set_compact(False)


@pytest.fixture
def show(qtbot, qapp, session):
    """Shows a page, workspace or window at a laptop's size, and returns it."""
    shown = []

    def show(widget):
        shown.append(widget)
        widget.resize(*LAPTOP)
        with qtbot.waitExposed(widget):
            widget.show()
        widget.activateWindow()
        qapp.processEvents()
        return widget

    yield show
    session.jobs.drop_all()
    for widget in shown:
        session.saved = session.study
        if widget.isVisible():
            widget.close()
        widget.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def window(show, session):
    return show(MainWindow(session))


@pytest.fixture
def settle(qtbot, qapp, session):
    """Waits until no job is running."""

    def idle():
        qapp.processEvents()
        return not session.jobs.busy

    return lambda: qtbot.waitUntil(idle, timeout=1000 * PATIENCE_SECONDS)


@pytest.fixture
def click(qtbot):
    def click(widget):
        assert widget.isVisible() and widget.isEnabled()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    return click
