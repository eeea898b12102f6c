"""Works the window by what it shows: the names of buttons, tabs, fields and menu items."""

import math
import sys
import time
from functools import partial
from unittest.mock import patch

from PySide6.QtCore import QPoint, Qt, QThreadPool
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMessageBox, QTabBar, QWidget

from app.shell.preloading import PRELOADER
from app.widgets.messages import Message
from tests.benchmarks.features.results import Timing
from tests.benchmarks.features.stopwatch import DRAWING_SECONDS, QUIET_SECONDS, TICK_MILLISECONDS, watch

PATIENCE_SECONDS = 900
DRAG_MOVES = 40
MOVING_ON = "Other steps and tabs"


class User:
    """A method whose first argument is a feature does something, and notes its time there, unless that is None."""

    def __init__(self, window, folder):
        self.window, self.folder, self.timings = window, folder, {}
        self._file, self._questions = folder, []

    def answering_dialogs(self):
        """A file dialog gives the action's file, or its folder's files. Any other question ends the tour."""
        QMessageBox.exec = lambda box: self._questions.append(f"{box.text()} {box.informativeText()}")
        return patch.multiple(
            QFileDialog,
            getOpenFileName=lambda *_: (str(self._file), ""),
            getSaveFileName=lambda *_: (str(self._file), ""),
            getOpenFileNames=lambda *_: (sorted(map(str, self._file.glob("*"))) or [str(self._file)], ""),
            getExistingDirectory=lambda *_: str(self._file),
        )

    @property
    def study(self):
        return self.window.session.study

    def busy(self):
        return self.window.session.jobs.busy or PRELOADER.busy or QThreadPool.globalInstance().activeThreadCount()

    def do(self, feature, action=lambda: None, until=None, file="", what=""):
        """Waits for all work, or else `until` that is true. A feature that is timed several times keeps its worst."""
        self._file, deadline = self.folder / file, time.monotonic() + PATIENCE_SECONDS
        # After `until` the next measure starts at once, since the work goes on.
        busy, quiet = (lambda: not until(), 0) if until else (self.busy, QUIET_SECONDS)
        timing = watch(action, lambda: busy() and time.monotonic() < deadline, quiet)
        if time.monotonic() > deadline:
            raise TimeoutError(f"{feature} did not end.")
        errors = [each for each in self.window.findChildren(Message) if each.property("level") == "error"]
        if problems := [*self._questions, *(each.label.text() for each in errors if each.isVisible())]:
            raise RuntimeError(f"{feature}: the window said: {problems[0]}")
        self._note(feature, timing, what)

    def press(self, feature, text, **options):
        """The mouse button goes down and up in two turns of the event loop, and the time counts from the first."""
        button = self.find(QAbstractButton, text)

        def click():
            QTest.mousePress(button, Qt.MouseButton.LeftButton, pos=place)
            QTest.qWait(2 * TICK_MILLISECONDS)
            QTest.mouseRelease(button, Qt.MouseButton.LeftButton, pos=place)

        place = QPoint(min(8, button.width() // 2), button.height() // 2)
        self.do(feature, click, what=text, **options)

    def choose(self, feature, text, inside=None, **options):
        """A menu item."""
        actions = (inside or self.window.menuBar()).findChildren(QAction)
        self.do(feature, _named(actions, text).trigger, what=text, **options)

    def pick(self, feature, name, text):
        """An option of a drop-down list."""
        choice = self.find(QWidget, name)
        index = choice.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0, f"{name} does not offer {text}"
        self.do(feature, partial(choice.setCurrentIndex, index), what=text)

    def type(self, feature, name, text):
        field = self.find(QWidget, name, lambda each: hasattr(each, "selectAll"))
        field.selectAll()
        QTest.keyClicks(field, text)
        self.do(feature, partial(QTest.keyClick, field, Qt.Key.Key_Return), what=name)

    def open_tab(self, feature, text):
        bar, index = next((bar, index) for bar, index in self.tabs() if bar.tabText(index).startswith(text))
        self.do(feature, partial(bar.setCurrentIndex, index), what=text)

    def view_tabs(self, feature=MOVING_ON):
        """Every tab in view, ending on those that were open."""
        before = {bar: bar.currentIndex() for bar, _ in self.tabs()}
        for bar, index in [*(tab for tab in self.tabs() if tab not in before.items()), *before.items()]:
            self.do(feature, partial(bar.setCurrentIndex, index), what=bar.tabText(index))

    def drag(self, feature, widget, start, end):
        """There and back between two points, with each move drawn before the next."""
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        shares = (math.sin(math.pi * move / (DRAG_MOVES + 1)) for move in range(1, DRAG_MOVES + 1))
        moves = [partial(QTest.mouseMove, widget, start + (end - start) * share) for share in shares]
        timings = [watch(move, self.busy, quiet=0) for move in moves]
        # A move that stays on the slider's notch draws nothing, and is no frame.
        seconds, *pauses, _ = zip(*(each for each in timings if each.processor_pause > DRAWING_SECONDS), strict=True)
        self._note(feature, Timing(sum(seconds), *map(max, pauses), frames=len(seconds)), "drag")
        self.do(MOVING_ON, partial(QTest.mouseRelease, widget, Qt.MouseButton.LeftButton, pos=start), what="let go")

    def slide(self, feature, name):
        slider = self.find(QWidget, name)
        ends = (QPoint(x, slider.height() // 2) for x in (slider.width() - 8, 8))
        self.drag(feature, slider, *ends)

    def wait(self, feature, seconds):
        """Only the pauses count."""
        end = time.monotonic() + seconds
        self._note(feature, watch(lambda: None, lambda: time.monotonic() < end)._replace(seconds=0), "wait")

    def find(self, kind, name="", fits=lambda _: True):
        """A widget that can be used now, in a dialog if one is open."""
        widgets = (QApplication.activeModalWidget() or self.window).findChildren(kind)
        return _named([each for each in widgets if each.isVisible() and each.isEnabled() and fits(each)], name)

    def tabs(self):
        bars = [bar for bar in self.window.findChildren(QTabBar) if bar.isVisible()]
        return [(bar, index) for bar in bars for index in range(bar.count()) if bar.isTabEnabled(index)]

    def _note(self, feature, timing, what):
        pauses = f"{1000 * timing.pause:5.0f} ms ({1000 * timing.processor_pause:3.0f})"
        print(f"{timing.seconds:7.2f} s {pauses}  {feature or '-'}: {what}", file=sys.stderr)
        if feature:
            self.timings[feature] = Timing(*map(max, timing, self.timings.get(feature, timing)))


def _named(things, name):
    """The one of that name, or else the first whose name starts so."""
    names = [_name(thing) for thing in things]
    places = [place for place, each in enumerate(names) if each.startswith(name)]
    if not places:
        raise LookupError(f"The window shows no '{name}', only: {', '.join(filter(None, names))}")
    return things[names.index(name) if name in names else places[0]]


def _name(thing):
    return (thing.text() if isinstance(thing, QAction | QAbstractButton) else thing.accessibleName()).replace("&", "")
