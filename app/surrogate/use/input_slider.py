"""A slider over an input's range in the data."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from core.prediction.point import pointed_at
from core.prediction.profile import Limits
from core.tables.dataset import Variable
from core.tables.scales import spread

STEPS = 200


class InputSlider(QSlider):
    def __init__(self, variable: Variable, limits: Limits, on_move: Callable[[float, bool], None]) -> None:
        """`on_move` gets the setting, and whether the move has ended."""
        super().__init__(Qt.Orientation.Horizontal)
        self._variable, self._limits, self._on_move = variable, limits, on_move
        self._values = spread(*limits, STEPS + 1, variable.log)
        self.setRange(0, STEPS)
        self.setSingleStep(STEPS // 40)
        self.setPageStep(STEPS // 10)
        self.setAccessibleName(f"{variable.label}, slider")
        self.valueChanged.connect(self._move)
        self.sliderReleased.connect(self._move)

    def show_setting(self, value: float) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(round(float(np.interp(value, self._values, np.arange(STEPS + 1)))))
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _move(self) -> None:
        setting = pointed_at(self._variable, float(self._values[self.value()]), self._limits)
        self._on_move(setting, not self.isSliderDown())
