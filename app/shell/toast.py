"""A passing remark at the foot of the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from app.widgets.text import Label

SECONDS_SHOWN = 4
ABOVE_FOOTER = 64


class Toast(Label):
    def __init__(self, window: QWidget) -> None:
        super().__init__(wrap=False)
        self.setParent(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=1000 * SECONDS_SHOWN)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def remark(self, text: str) -> None:
        window = self.window()
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, window.width() - 200))
        self.adjustSize()
        self.move((window.width() - self.width()) // 2, window.height() - self.height() - ABOVE_FOOTER)
        self.show()
        self.raise_()
        self._timer.start()
