"""A job's progress, the time it has left, and its Cancel button."""

import time
from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from app.widgets.controls import button
from app.widgets.layout import row
from app.widgets.text import ElidedLabel, Label
from core.workers.tasks import Progress

STEPS = 1000
SECONDS_BEFORE_ESTIMATE = 2.0


def duration(seconds: float) -> str:
    """Rounded as an estimate should be."""
    if seconds < 57:
        return f"{max(1, round(seconds)) if seconds < 10 else 5 * round(seconds / 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class ProgressStrip(QWidget):
    def __init__(self, message: str, on_cancel: Callable[[], object]) -> None:
        super().__init__()
        self._started = time.monotonic()
        self.message = ElidedLabel(message)
        self.time_left = Label(role="muted", wrap=False)
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setMinimumWidth(50)
        self.bar.setMaximumWidth(160)
        self.cancel_button = button("Cancel", on_cancel)
        layout = row(self.bar, self.message, self.time_left, self.cancel_button)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_progress(self, progress: Progress) -> None:
        if progress.message:
            self.message.setText(progress.message)
        if progress.fraction <= 0:
            return
        # Or the bar would have the whole window painted at once, and what follows would be painted again.
        self.bar.setUpdatesEnabled(False)
        self.bar.setMaximum(STEPS)
        self.bar.setValue(round(STEPS * progress.fraction))
        self.bar.setUpdatesEnabled(True)
        elapsed = time.monotonic() - self._started
        if elapsed > SECONDS_BEFORE_ESTIMATE and progress.fraction > 0.03:
            self.time_left.setText(f"about {duration(elapsed * (1 / progress.fraction - 1))} left")
