"""A slider through a run's frames, with Play."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from app.force_chains.wording import frame_label
from app.widgets.controls import button
from app.widgets.layout import row
from app.widgets.text import Label
from core.contacts.run import Run

PLAY_SECONDS = 8
QUICKEST, SLOWEST = 0.033, 0.5


def seconds_a_frame(frames: int) -> float:
    return min(max(PLAY_SECONDS / frames, QUICKEST), SLOWEST)


class Player(QWidget):
    moved = Signal(int)
    """The user, or Play, went to this frame."""

    def __init__(self, compact: bool = False) -> None:
        super().__init__()
        self._run: Run | None = None
        self._compact = compact
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Frame")
        self.slider.valueChanged.connect(self._move)
        self.play_button = button("Play", self._toggle)
        self.play_button.setMinimumWidth(72)
        self.label = Label(wrap=False)
        self.label.setMinimumWidth(self.fontMetrics().horizontalAdvance("88.888% strain, frame 888 of 888"))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.setLayout(row(self.play_button, self.slider, self.label))

    @property
    def index(self) -> int:
        return self.slider.value()

    def set_run(self, run: Run, index: int | None = None) -> None:
        """Without `index`, stays at the same strain, or starts at the last frame."""
        if index is None:
            index = run.frame_like(self._run, self.index) if self._run else len(run.frames) - 1
        self._run = run
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(run.frames) - 1)
            self.slider.setPageStep(max(1, len(run.frames) // 10))
            self.slider.setValue(index)
        self._timer.setInterval(round(1000 * seconds_a_frame(len(run.frames))))
        self.slider.setVisible(len(run.frames) > 1)
        for control in (self.play_button, self.label):
            control.setVisible(len(run.frames) > 1 and not self._compact)
        self._show_label()

    def hideEvent(self, _: QHideEvent) -> None:
        self._stop()

    def _move(self, index: int) -> None:
        self._show_label()
        self.moved.emit(index)

    def _show_label(self) -> None:
        assert self._run
        moment = frame_label(self._run, self.index).capitalize()
        self.label.setText(f"{moment}, frame {self.index + 1:,} of {len(self._run.frames):,}")

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._stop()
            return
        if self.index == self.slider.maximum():
            self.slider.setValue(0)
        self.play_button.setText("Pause")
        self._timer.start()

    def _advance(self) -> None:
        self.slider.setValue(self.index + 1)
        if self.index == self.slider.maximum():
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self.play_button.setText("Play")
