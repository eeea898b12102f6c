"""The end of what a run printed, kept up to date."""

import os
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from core.campaigns.progress import Run
from core.campaigns.running.records import PRINTED, PRINTED_ERRORS

BYTES_SHOWN = 20_000
REFRESH_MILLISECONDS = 1000


class LogView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, placeholderText="Nothing has been printed yet.")
        self.setAccessibleName("Log")
        self.setStyleSheet(f"font-family: '{QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()}'")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._folder: Path | None = None
        self._text = self._state = ""
        self._is_at_end = True
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(self._keep_at_end)
        bar.actionTriggered.connect(lambda: setattr(self, "_is_at_end", bar.sliderPosition() == bar.maximum()))
        timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        timer.timeout.connect(self._follow)
        timer.start()

    def show_run(self, run: Run | None) -> None:
        folder, state = (run.folder, run.state) if run else (None, "")
        if folder != self._folder:
            self._folder, self._is_at_end = folder, True
            self._read()
        elif state != self._state and self._is_at_end:
            self._read()
        self._state = state

    def _keep_at_end(self) -> None:
        if self._is_at_end:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    def _follow(self) -> None:
        """Not while the user reads further up, or copies."""
        if self.isVisible() and self._is_at_end and not self.textCursor().hasSelection():
            self._read()

    def _read(self) -> None:
        text = "".join(_tail(self._folder / name) for name in (PRINTED, PRINTED_ERRORS)) if self._folder else ""
        if text != self._text:
            self._text = text
            self.setPlainText(text.rstrip())
            self._keep_at_end()


def _tail(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - BYTES_SHOWN))
            return file.read(BYTES_SHOWN).decode(errors="replace")
    except OSError:
        return ""
