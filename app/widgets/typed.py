"""Numbers that the user types."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from app.widgets.text import tooltip
from core.errors import InputError
from core.tables.cells import number_text, typed_number


def number_or_none(text: str, what: str) -> float | None:
    """None for empty text."""
    if not text.strip():
        return None
    if math.isnan(number := typed_number(text)):
        raise InputError(f"'{text}' is not a number. Type a number for {what}, without its unit.")
    return number


class NumberField(QLineEdit):
    def __init__(
        self, name: str, placeholder: str, on_edit: Callable[[str], object] | None = None, tip: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setToolTip(tooltip(tip))
        self.setFixedWidth(104)
        self._on_edit = on_edit
        self.editingFinished.connect(self._finish)

    def set_value(self, value: float | None) -> None:
        """What the user is still typing stays."""
        if not (self.hasFocus() and self.isModified()):
            self.setText("" if value is None else number_text(value))

    def _finish(self) -> None:
        if self._on_edit and self.isModified():
            self.setModified(False)
            self._on_edit(self.text())
