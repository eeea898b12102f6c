"""The fields that edit one axis."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from app.plots.editing import SharedAxis
from app.widgets.controls import button, check_box
from app.widgets.layout import form, row
from app.widgets.typed import NumberField, number_or_none
from core.study.chart_edits import AxisEdit, LimitLine

MOST_LINES = 4


class AxisFields(QWidget):
    def __init__(self, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.shared: SharedAxis
        self.label = QLineEdit()
        self.low, self.high = NumberField("From", "automatic"), NumberField("To", "automatic")
        self.log = check_box("Log axis", lambda _: on_change())
        self.lines = [
            (NumberField("Limit line", "value"), QLineEdit(placeholderText="name in the legend"))
            for _ in range(MOST_LINES)
        ]
        self.more = button("Add a line", self._add_line, "link")
        for field in (self.label, self.low, self.high, *(field for line in self.lines for field in line)):
            field.textEdited.connect(lambda _: on_change())
        self._range = row(self.low, "to", self.high, None)
        self._line_rows = [row(*line) for line in self.lines]
        self._more_row = row(self.more, None)
        self._form = form(
            ("Title", self.label),
            ("Range", self._range),
            ("", self.log),
            *(("Limit line", each) for each in self._line_rows),
            ("", self._more_row),
        )
        self._form.setContentsMargins(0, 8, 0, 0)
        self.setLayout(self._form)
        self._line_count = 1

    def show_axis(self, shared: SharedAxis, edit: AxisEdit, polar: bool) -> None:
        self.shared = shared
        self.label.setText(shared.axis.label if edit.label is None else edit.label)
        self.label.setCursorPosition(0)
        self.low.setEnabled(not polar)
        self.low.setPlaceholderText("0" if polar else "automatic")
        for field, value in ((self.low, edit.low), (self.high, edit.high)):
            field.setModified(False)
            field.set_value(value)
        self.log.setChecked(shared.axis.log if edit.log is None else edit.log)
        for (number, name), line in zip(self.lines, (*edit.lines, *[None] * MOST_LINES), strict=False):
            number.setModified(False)
            number.set_value(line.value if line else None)
            name.setText(line.name if line else "")
        self._form.setRowVisible(self._range, shared.has_range)
        self._form.setRowVisible(self.log, shared.has_log)
        self._show_lines(max(len(edit.lines), 1) * shared.has_range)

    def edit(self) -> AxisEdit:
        """Raises `InputError` for a text that is no number."""
        axis, label, log = self.shared.axis, self.label.text(), self.log.isChecked()
        lines = [(number_or_none(number.text(), "the limit line"), name.text().strip()) for number, name in self.lines]
        return AxisEdit(
            label=None if label == axis.label else label,
            low=number_or_none(self.low.text(), "the range"),
            high=number_or_none(self.high.text(), "the range"),
            log=None if log == axis.log else log,
            lines=tuple(LimitLine(value, name) for value, name in lines if value is not None),
        )

    def _add_line(self) -> None:
        self._show_lines(self._line_count + 1)
        self.lines[self._line_count - 1][0].setFocus()

    def _show_lines(self, count: int) -> None:
        self._line_count = count
        for number, line in enumerate(self._line_rows):
            self._form.setRowVisible(line, number < count)
        self._form.setRowVisible(self._more_row, 0 < count < MOST_LINES)
